"""The checks of an audit. Each takes what is audited, and gives a section of findings."""
