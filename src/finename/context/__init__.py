"""What is known of a photo besides its pixels."""
