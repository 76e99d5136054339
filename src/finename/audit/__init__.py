"""How far a set of labels, and the dataset behind it, can be trusted."""
