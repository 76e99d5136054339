"""The ways in which a folder can hold its own labels, one module for each."""
