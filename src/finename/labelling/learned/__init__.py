"""The `learn` job: a run whose classes come from a few labelled photos."""
