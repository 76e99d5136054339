"""The quiz: how well a model tells classes apart, measured by multiple choice."""
