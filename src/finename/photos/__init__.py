"""Files in, upright pixels out."""
