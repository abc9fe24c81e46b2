"""What an LMS's own file of marks must tell us, for it to be filled in."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from perclib.errors import CourseError
from perclib.students.table import Row, Table, simplified


@dataclass(frozen=True)
class Sheet:
    marks: int  # the column
    maximum: Callable[[Row], str]  # a student's, as it is written
    untouchable: tuple[str, ...] = ()  # cells that a mark must not replace
    capped: bool = False  # the LMS takes no mark above the maximum
    comments: int | None = None  # the column, which the LMS reads as HTML
    comments_come_as_html: bool = True  # else it strips the tags when it writes them
    comment_format: tuple[int, str] | None = None  # a cell that must be filled beside a comment
    kept: Sequence[int] | None = None  # the only columns to write back
    only_marked_rows: bool = False  # the LMS takes any other's stale or empty cell as a change


def assignments_column(table: Table, titles: Mapping[int, re.Match[str]], wanted: str) -> int:
    """Among the headings that name an assignment, by its title, its id or both."""
    found = [i for i, parts in titles.items() if parts[0] == wanted] or [
        i
        for i, parts in titles.items()
        if simplified(wanted)
        in map(simplified, (parts[0], parts["title"], parts.groupdict().get("id", "")))
    ]
    if len(found) != 1:
        raise no_column(table, wanted, found, [parts[0] for parts in titles.values()])
    return found[0]


def no_column(table: Table, wanted: str, found: list[int], choices: list[str]) -> CourseError:
    return CourseError(
        f"{table.path.name} has {'several columns' if found else 'no column'} for {wanted!r}. "
        f"Choose one with --column: {', '.join(map(repr, choices)) or 'there is none'}."
    )
