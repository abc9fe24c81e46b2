"""`perclib export` with no assignment: each student's total for the term."""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.cautions import in_general, unapplied
from perclib.gradebook.opening import read_term
from perclib.gradebook.term import Part, Total
from perclib.lms.export.command import check_options, encoded, write_export
from perclib.lms.export.filling import Template
from perclib.lms.export.own_formats import ID_COLUMNS, csv_text
from perclib.lms.interface import every_lms
from perclib.lms.outgoing import HELD, Outgoing, in_lines
from perclib.report.term_history import explanation
from perclib.students.identity import label
from perclib.terminal import warn

COLUMN = "Term"
ZERO = "{}: {}, which counts 0. Excuse in adjustments.csv whoever joined too late for it"


def export(
    course: Course,
    format: str = "csv",
    output: Path | None = None,
    template: Path | None = None,
    column: str | None = None,
    feedback: Path | None = None,
    so_far: bool = False,
) -> None:
    if feedback:
        raise CourseError("--feedback needs an assignment. `perclib history` explains a total.")
    check_options(format, output, template, column, None)
    if not (totals := (term := read_term(course)).totals):
        raise CourseError("Nobody is in the class yet. Run `perclib collect`.")
    named = defaultdict(list)
    for each in totals:
        start = "Goes out unfinished. " if template and each.may_go_out(so_far) else HELD
        causes = [f"{start}{name}: {in_general(why)}" for name, why in each.held_back]
        causes += [ZERO.format(p.assignment, p.why_zero) for p in each.parts if p.why_zero]
        for cause in dict.fromkeys(causes):
            named[cause].append(label(each.student, each.name))
    if (lms := every_lms().get(format)) and template:
        days = term.settings.slip_days
        everyone = [
            Outgoing(t.student, t.name, t.ids, t.total or 0, 100, [*explanation(t, days)])
            for t in totals
        ]
        going = list(compress(everyone, (each.may_go_out(so_far) for each in totals)))
        copy = Template(template, lms, COLUMN, column, everyone)
        content = copy.fill(going)
        write_export(course, output, content, len(copy.marks), len(totals))
        named |= copy.named
    else:
        text = _as_json(totals) if format == "json" else _as_csv(totals)
        marked = sum(each.total is not None for each in totals)
        write_export(course, output, encoded(text, format, output), marked, len(totals))
    cautions = (unapplied(term.rules[name], marks) for name, marks in term.results.items() if marks)
    for line in dict.fromkeys([*in_lines(named), *(line for each in cautions for line in each)]):
        warn(line)


def _as_json(totals: Sequence[Total]) -> str:
    objects = [
        {
            "student": each.student,
            "name": each.name,
            "status": _status(each),
            "total": each.total,
            "held_back": [
                {"assignment": name, "kind": why.kind, "reason": why.text}
                for name, why in each.held_back
            ],
            "assignments": {part.assignment: _part(each, part) for part in each.parts},
        }
        for each in totals
    ]
    return json.dumps(objects, indent=2, ensure_ascii=False) + "\n"


def _part(total: Total, part: Part) -> dict[str, object]:
    return {
        "state": part.state,
        "status": part.marks.status if part.marks else "missing",
        "score": part.marks.score if part.marks else None,
        "max_score": part.max_score,
        "weight": round(total.percent_of(part), 6),
        "late_penalty": part.marks.late_penalty if part.marks else 0.0,
        "slip_days": total.slip_days.get(part.assignment, 0),
    }


def _as_csv(totals: Sequence[Total]) -> str:
    """Each assignment in per cent. An empty cell is no mark, and never stands for a zero."""
    kinds = [k for k in ID_COLUMNS if any(t.ids.get(k, t.student) != t.student for t in totals)]
    names = [part.assignment for part in totals[0].parts]
    states = ("dropped", "excused")
    headings = ["student", "name", *map(ID_COLUMNS.get, kinds), "status", "total", *names, *states]
    rows: list[Sequence[str | float | None]] = [[*headings, "slip_days", "held_back"]]
    for each in totals:
        row = [each.student, each.name, *map(each.ids.get, kinds), _status(each), each.total]
        row += [
            round(100 * part.share, 6) if part.state in ("counted", "dropped") else None
            for part in each.parts
        ]
        row += [", ".join(p.assignment for p in each.parts if p.state == state) for state in states]
        row.append(", ".join(f"{days} on {name}" for name, days in each.slip_days.items()))
        rows.append([*row, " ".join(f"{name}: {why.text}" for name, why in each.held_back)])
    return csv_text(rows)


def _status(total: Total) -> str:
    return "left" if total.has_left else "unfinished" if total.held_back else "graded"
