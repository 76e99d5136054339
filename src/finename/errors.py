"""The one error that users are meant to see."""


class FinenameError(Exception):
    """A problem that the user can put right. Its message is one sentence that names the cause."""
