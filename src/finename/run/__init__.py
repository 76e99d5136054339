"""The run folder: what is remembered between commands."""
