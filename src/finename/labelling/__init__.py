"""The three verbs (discover, learn, predict), and the one labeller that they all call."""
