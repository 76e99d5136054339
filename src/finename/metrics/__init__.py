"""Scores of a labelling against the truth: arrays in, numbers out."""
