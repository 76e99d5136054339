"""From photo files to records and cached vectors."""
