"""What place, date and neighbours in time add to a photo's pixels."""
