"""Embed, name, fit and predict."""
