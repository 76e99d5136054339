"""Measures the product. Run `python -m benchmarks --help`."""
