"""adjustments.csv: points added to or taken from one student's mark, or an excuse."""

import re

from perclib.course.folder import Course
from perclib.gradebook.special_cases import NUMBER, WHOLE_TERM, special_cases
from perclib.students.table import Row, Table

POINTS = ("points", "adjustment", "marks")


def adjustments(course: Course, assignment: str) -> list[tuple[str, float | None]]:
    """Each for whoever goes by that id or name. None excuses them."""
    cases = special_cases(course, "adjustments.csv", POINTS, _points)
    return [(who, points) for name, who, points in cases if name == assignment]


def _points(table: Table, row: Row, assignment: str) -> float | None:
    text = row[table.column(*POINTS)].removeprefix("'").replace("−", "-")
    if assignment == WHOLE_TERM:
        raise ValueError("an adjustment needs its assignment")
    if text.casefold() in ("excused", "ex"):
        return None
    if not re.fullmatch(f"[+-]?{NUMBER}", text):
        raise ValueError(f"{text!r} is not a number of points such as -2.5, or the word excused")
    return float(text.replace(",", "."))
