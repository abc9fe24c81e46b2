"""The one error that the command line reports without a traceback."""

from collections.abc import Iterable


class CourseError(Exception):
    """Something that the user can put right; the message says what and how."""


def refuse(problems: Iterable[str], heading: str = "Nothing was written.") -> None:
    """Raises one error that lists the problems, if there are any."""
    if listed := list(problems):
        raise CourseError("\n".join([heading, *listed]))
