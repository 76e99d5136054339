"""The error that costs one photo, and not the run."""

from collections.abc import Iterator
from contextlib import contextmanager

from finename.errors import FinenameError


class PhotoError(FinenameError):
    """A file cannot be used. The message is the reason for its failure row, without the path."""


@contextmanager
def blaming_the_file() -> Iterator[None]:
    """Turn whatever a decoder raises into a `PhotoError`.

    Decoders meet damaged bytes with almost any exception, from `SyntaxError` to `struct.error`,
    so no list of types would be complete.
    """
    try:
        yield
    except PhotoError:
        raise
    except MemoryError as error:
        raise PhotoError("not enough memory to decode it") from error
    except Exception as error:
        detail = " ".join(str(error).split()) or type(error).__name__
        raise PhotoError(f"damaged image ({detail})") from error


@contextmanager
def explaining_access() -> Iterator[None]:
    """Turn a fault of the disk or its permissions into a `PhotoError`."""
    try:
        yield
    except OSError as error:
        raise PhotoError(f"cannot read the file ({error.strerror})") from error
