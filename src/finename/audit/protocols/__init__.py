"""The standard ways to test a recogniser beyond its accuracy."""
