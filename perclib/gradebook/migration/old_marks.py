"""What people entered for one student under format 1 or 2, as hand marks and decisions."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from perclib.gradebook.cells import GradedCell, cell_path, comments_kept_at
from perclib.gradebook.facts import FORMGRADER, Decision, HandMark, Run
from perclib.gradebook.marks import StudentMarks
from perclib.gradebook.migration.old_runs import EARLIER_MARKS
from perclib.gradebook.migration.old_stores import Record
from perclib.gradebook.reasons import Reason
from perclib.gradebook.work import EARLIER_WORK, WorkFacts

UPGRADE = "the upgrade"
Columns = Mapping[str, Mapping[str, Any]]  # by cell: those of nbgrader's grade and comment


def hand_marks(
    runs: Sequence[Run], cells: Sequence[GradedCell], entries: Sequence[Any], now: Columns
) -> Iterator[HandMark]:
    """The marking page's `entries`, then what nbgrader's columns hold `now` if that differs.

    The old formats applied those columns to the last of `runs`, so opening changes no mark.
    """
    points = {cell.path: cell.max_score for cell in cells}
    kept_at = comments_kept_at(cells)

    def blank(run: Run, path: str) -> HandMark:
        mark = HandMark(cell=path, work=run.work, answer=run.answer_digest(path), by=FORMGRADER)
        return replace(mark, student=run.student, points=points.get(path))

    latest: dict[str, tuple[HandMark, float | None]] = {}
    for row in entries:
        path = cell_path(row.notebook, row.cell)
        read = [run for run in runs if (run.at or datetime.min) <= row.at] or [runs[0]]
        items = tuple(json.loads(row.item_ids or "[]"))
        typed = row.typed if items else row.score
        mark = replace(blank(read[-1], path), at=row.at, by=row.marker, comment=row.comment or "")
        latest[path] = (mark := replace(mark, items=items, typed=typed)), row.score
        yield mark

    comments = {
        kept_at.get(p, p): row["manual_comment"]
        for p, row in now.items()
        if "manual_comment" in row
    }
    for path in sorted({*now, *comments}):
        row, empty = now.get(path, {}), blank(runs[-1], path)
        last, score = latest.get(path, (empty, None))
        mark = replace(
            last if score == row.get("manual_score") else replace(empty, typed=row["manual_score"]),
            work=row.get("work", empty.work),
            answer=empty.answer,
            points=row.get("points", empty.points),
            comment=comments.get(path) or "",
            extra=row.get("extra_credit"),
        )
        if mark != last:
            yield replace(mark, at=None, auto=row.get("auto_score"))


def decisions(marks: StudentMarks, reviews: Sequence[Any], grades: Columns) -> Iterator[Decision]:
    """Decisions that leave each of format 2's `reviews` as open, or as cleared, as it was."""
    found = {reason.text: reason for reason in marks.reviews}
    by_id = {row.get("id"): row for row in grades.values()}
    for row in sorted(reviews, key=lambda row: row.cleared_at is None):
        flagged = by_id.get(row.grade)
        resolved = flagged and (
            not flagged["needs_manual_grade"] or flagged["manual_score"] != row.mark
        )
        text = EARLIER_WORK if row.reason == EARLIER_MARKS else row.reason
        path = cell_path(row.notebook, row.cell) if row.cell else ""
        kind: Any = "lapsed" if row.kind == "work" else row.kind
        reason = found.get(text) or Reason(kind, text, path)
        decision = Decision(student=marks.work, reason=reason, cleared=False, by=UPGRADE)
        if row.cleared_at or resolved:
            by = row.cleared_by or FORMGRADER
            yield replace(decision, cleared=True, by=by, at=row.cleared_at)
        elif text in found or row.kind in ("work", "points", "asked"):
            yield replace(decision, at=row.raised_at)


def format_1_reviews(marks: StudentMarks, record: Record, grades: Columns) -> Iterator[Decision]:
    """Format 1 flagged a mark whose answer had changed, and forgot why at the next regrade."""
    for mark in marks.cells:
        row = grades.get(mark.path, {})
        text = "The work for {} changed after it was marked by hand."
        is_flagged = row.get("needs_manual_grade") and mark.by_hand is not None
        if is_flagged and (text.format(mark.cell) in record.review or not mark.written):
            reason = Reason("lapsed", text.format(mark.title), mark.path)
            yield Decision(student=marks.work, reason=reason, cleared=False, by=UPGRADE)


def earlier_marks(work: WorkFacts, grades: Columns) -> Iterator[Decision]:
    """Let earlier marks stand under an unreadable resubmission, in review, if any is by hand."""
    by_hand = any(row.get("manual_score") is not None for row in grades.values())
    if by_hand and work.earlier_run and not work.is_cleared(work.on_earlier_work):
        cleared = Decision(
            student=work.student, reason=work.on_earlier_work, cleared=True, by=UPGRADE
        )
        yield cleared
        yield replace(cleared, reason=Reason("lapsed", EARLIER_MARKS), cleared=False)
