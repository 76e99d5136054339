"""Photos with their true labels, read from a table or from the layout of their folder."""
