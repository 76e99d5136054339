"""Where candidate names come from."""
