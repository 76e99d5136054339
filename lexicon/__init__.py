"""Builds the lexicon that ships in the package. Run `python -m lexicon`."""
