"""Silences a student's prints, which over hundreds of calls would bury what follows."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout


@contextmanager
def quietly() -> Iterator[None]:
    """Drop whatever is printed inside this `with` block, or by the function that it decorates."""
    with redirect_stdout(io.StringIO()):
        yield
