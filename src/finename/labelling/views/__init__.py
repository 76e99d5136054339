"""The CSV and HTML files that show a run."""
