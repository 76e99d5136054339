"""Where the subjects are in each photo."""
