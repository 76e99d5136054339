"""The one error that users are meant to see."""


class FinenameError(Exception):
    """A problem that the user can put right. Its message is one sentence that names the cause."""


class ClusterError(FinenameError):
    """One of a Ray cluster, which stops a run even in a step that it could go on without."""


def first_clause(error: BaseException) -> str:
    """The gist of a library's error, short enough to quote inside a sentence."""
    text = str(error).strip() or type(error).__name__
    return text.splitlines()[0].split(". ")[0].rstrip(".")


def as_clause(error: FinenameError) -> str:
    """One of our own, to follow the place in a file at which it arose."""
    text = str(error).removesuffix(".")
    return text[:1].lower() + text[1:]
