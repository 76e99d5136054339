"""What is known of photos besides their pixels: stations, bursts, places and dates."""
