"""Classes from labels and answers."""
