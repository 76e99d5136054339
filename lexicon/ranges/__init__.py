"""Builds the tables of `finename.naming.regions`. Run `python -m lexicon.ranges`."""
