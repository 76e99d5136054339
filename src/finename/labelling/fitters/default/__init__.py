"""The default method, from photos and a source of names to described classes."""
