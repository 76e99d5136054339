"""Tables that users type, and the CSV files written for them."""
