"""The mathematics of discovery: arrays in, arrays out."""
