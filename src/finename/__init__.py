"""Discover, name and label the fine-grained classes in a folder of unlabelled photos."""
