"""The files of a quiz: its questions, their photos, and each model's replies."""
