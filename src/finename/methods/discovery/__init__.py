"""Classes from unlabelled photos and candidate names."""
