"""What changed between two states of a student's marks, and why."""

from collections.abc import Mapping
from typing import NamedTuple

from perclib.gradebook.history import CellMarks, Snapshot

PENALTY = "late penalty"


class Change(NamedTuple):
    what: str  # a cell's title, or the late penalty
    before: str
    after: str
    why: str


def changes(old: Snapshot, new: Snapshot, titles: Mapping[str, str]) -> list[Change]:
    """`titles` are by `cell_path`. A cell that has gone goes by its grade_id."""
    found = []
    for path in new.cells | old.cells:
        before, after = old.cells.get(path), new.cells.get(path)
        if _score(before) != _score(after) or _only_points_changed(before, after):
            was, now = (_spelt(c, _points(before) != _points(after)) for c in (before, after))
            found.append(Change(_title(path, titles), was, now, _why(path, old, new, titles)))
    if old.penalty != new.penalty:
        why = _why_penalty(old, new, follows_marks=bool(found))
        found.append(Change(PENALTY, f"{old.penalty:g}", f"{new.penalty:g}", why))
    return found


def _why(path: str, old: Snapshot, new: Snapshot, titles: Mapping[str, str]) -> str:
    before, after = old.cells.get(path), new.cells.get(path)
    if not before or not after:
        return "new in the assignment" if after else "taken out of the assignment"
    if before.by_hand != after.by_hand:
        return "a mark by hand, withdrawn" if after.by_hand is None else "marked by hand"
    if before.extra != after.extra:
        return "extra credit"
    then, now = old.basis, new.basis
    tests = [p for p in now.tests | then.tests if then.tests.get(p) != now.tests.get(p)]
    causes = []
    if then.submission not in ("", now.submission):
        if then.work.get(path) != now.work.get(path):
            causes.append("new work")
        elif not now.has_the_code_of(then):
            causes.append("new work, in another answer")
    if before.points != after.points or then.points.get(path) != now.points.get(path):
        causes.append("changed points")
    if then.tests and path in tests:
        causes.append("a changed test")
    elif then.tests and tests and not causes:
        causes.append(f"a changed test, of {', '.join(_title(test, titles) for test in tests)}")
    if causes:
        return "; ".join(causes)
    if not then.tests:
        return "a changed test, or another version of the grader"
    if then.assignment != now.assignment:
        return "a change to the assignment's other cells, files or settings"
    return "the same work and tests, graded again"


def _why_penalty(old: Snapshot, new: Snapshot, follows_marks: bool) -> str:
    if old.seconds_late == new.seconds_late:
        return "follows the marks" if follows_marks else "a changed late policy"
    if old.handed_in != new.handed_in:
        return "new work, or a new time of handing in"
    return "a changed deadline"


def _only_points_changed(before: CellMarks | None, after: CellMarks | None) -> bool:
    return bool(before and after and before.score and before.points != after.points)


def _score(cell: CellMarks | None) -> float | None:
    return None if cell is None or cell.score is None else round(cell.score, 6)


def _points(cell: CellMarks | None) -> float | None:
    return cell.points if cell else None


def _spelt(cell: CellMarks | None, with_points: bool) -> str:
    if cell is None or cell.score is None:
        return "no mark"
    return f"{cell.score:g} of {cell.points:g}" if with_points else f"{cell.score:g}"


def _title(path: str, titles: Mapping[str, str]) -> str:
    return titles.get(path, path.partition("/")[2])
