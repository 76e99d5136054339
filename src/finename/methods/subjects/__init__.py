"""Where the subjects of a frame are, and which are one individual."""
