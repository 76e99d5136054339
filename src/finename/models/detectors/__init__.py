"""Models that draw boxes."""
