"""One writer for each format that a run is exported in."""
