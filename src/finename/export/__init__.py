"""A run's labels, in the formats that other programs read."""
