"""The ways to find a run's classes and their classifier: default, FiNDR, and from labels."""
