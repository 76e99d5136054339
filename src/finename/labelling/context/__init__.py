"""What a photo's place, date and neighbours in time add to its pixels."""
