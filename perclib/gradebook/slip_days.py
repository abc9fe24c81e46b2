"""Counts the slip days that each student has spent on the assignments before one."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache, partial

from perclib.gradebook.classlist import Everyone
from perclib.gradebook.lateness import due_in_lms
from perclib.gradebook.results import Results


def carry_slip_days(assignments: Iterable[Results], everyone: Everyone) -> list[Results]:
    """Put them in the order of their due dates, and let each one's rules ask those before it."""

    def spent(earlier: Sequence[Results], student: str) -> int:
        ids = everyone.ids_of(student)
        own = (marks for each in earlier for marks in each.of(ids) if marks.student in ids)
        return sum(marks.lateness.slip_days for marks in own)

    ordered = sorted(assignments, key=_due)
    for place, each in enumerate(ordered):
        each.rules.slip_days_spent = cache(partial(spent, ordered[:place]))
    return ordered


def _due(assignment: Results) -> tuple[datetime, str]:
    """Those that have no due date come last, by name."""
    rules = assignment.rules
    in_lms = (due_in_lms(entry, rules) for entry in assignment.facts.enrolled.values())
    return rules.due or min(filter(None, in_lms), default=datetime.max), rules.assignment
