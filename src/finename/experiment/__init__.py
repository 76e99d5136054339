"""FiNDR's experiment: discover from a few unlabelled photos, and score on a test split."""
