"""The default method, from a collection and a source of names to described classes."""
