"""Tests of labels, classifiers and sets of photos."""
