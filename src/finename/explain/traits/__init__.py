"""The encoder's guesses at traits that tell two classes apart. They are often untrue."""
