"""Writes the marks as JSON or as a CSV file of our own. Both list everyone."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Sequence

from perclib.gradebook.marks import Mark, StudentMarks
from perclib.lms.outgoing import comments_on_answers, markers_words
from perclib.lms.spreadsheet_text import as_text
from perclib.students.identity import Kind

ID_COLUMNS: dict[Kind, str] = {
    "id": "roster_id",
    "login": "login",
    "sis": "sis_id",
    "email": "email",
    "lms_user": "canvas_id",
    "download": "brightspace_id",
    "participant": "moodle_participant",
}
TOTALS = ("status", "auto_score", "late_penalty", "score", "max_score")


def as_json(students: Sequence[StudentMarks]) -> str:
    objects = [
        {
            "student": student.student,
            "status": student.status,
            "auto_score": student.auto_score,
            "score": student.score,
            "max_score": student.max_score,
            "notes": student.notes,
            "held_back": [{"kind": r.kind, "reason": r.text} for r in student.held_back],
            "group": student.group or None,
            "late_penalty": student.late_penalty,
            "adjustment": student.adjustment,
            "exercises": {
                name: {
                    "score": mark.score,
                    "max_score": mark.max_score,
                    "mistake": mark.verdict.mistake if mark.verdict else None,
                    "line": mark.verdict.line if mark.verdict else None,
                    "diagnosis": mark.verdict.diagnosis if mark.verdict else None,
                    "comment": markers_words(mark) or None,
                }
                for name, mark in _by_name(student.marks).items()
            },
        }
        for student in students
    ]
    return json.dumps(objects, indent=2, ensure_ascii=False) + "\n"


def as_csv(students: Sequence[StudentMarks]) -> str:
    """A row for each student. An empty cell is no mark, and never stands for a zero."""
    kinds = [k for k in ID_COLUMNS if any(s.ids.get(k, s.student) != s.student for s in students)]
    names = list(dict.fromkeys(name for student in students for name in _by_name(student.marks)))
    headings = ["student", "name", *(ID_COLUMNS[kind] for kind in kinds), *TOTALS, *names, "notes"]
    extras = [name for name in ("group", "adjustment") if any(getattr(s, name) for s in students)]
    headings += ["comments", *extras, "held_back"]
    rows: list[Sequence[str | float | None]] = [headings]
    for student in students:
        scores = {name: mark.score for name, mark in _by_name(student.marks).items()}
        totals = {name: getattr(student, name) for name in TOTALS}
        if student.score is None:
            totals["late_penalty"] = None
        row = [student.student, student.name, *map(student.ids.get, kinds), *totals.values()]
        row += [*map(scores.get, names), " ".join(student.notes)]
        row.append("\n".join(comments_on_answers(student)))
        row += [getattr(student, name) for name in extras]
        rows.append([*row, " ".join(r.text for r in student.held_back)])
    return csv_text(rows)


def _by_name(marks: Sequence[Mark]) -> dict[str, Mark]:
    """The marks by heading: a name, or the cell's path where two marks share a name."""
    uses = Counter(mark.name for mark in marks)
    return {m.name if uses[m.name] == 1 else f"{m.notebook}/{m.cell}": m for m in marks}


def csv_text(rows: Iterable[Sequence[str | float | None]]) -> str:
    csv.writer(text := io.StringIO()).writerows(map(csv_cell, row) for row in rows)
    return text.getvalue()


def csv_cell(value: str | float | None) -> str:
    """A number without stray digits, or text that no spreadsheet runs."""
    if not isinstance(value, str):
        return "" if value is None else f"{value:.10g}"
    return as_text(f"'{value}" if value.startswith(("+", "-")) else value)
