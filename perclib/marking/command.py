"""`perclib mark`."""

import gc
from collections.abc import Sequence

from perclib.course.folder import Course


def mark(
    course: Course,
    assignment: str,
    markers: Sequence[str] = (),
    host: str = "127.0.0.1",
    port: int | None = None,
    browser: bool = True,
) -> None:
    # Searching nbgrader's imports for garbage would slow the start, and later hold up an answer.
    gc.disable()
    try:
        from perclib.marking.serving import serve
    finally:
        gc.freeze()
        gc.enable()
    serve(course, assignment, markers, host, port, browser)
