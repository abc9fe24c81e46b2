"""Counts the slip days that each student has spent on the assignments before one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from perclib.gradebook.facts import Attempt, ClassList, Enrolment, Facts
from perclib.gradebook.results import results
from perclib.gradebook.rules import Rules

HANDING_IN = (ClassList, Enrolment, Attempt)  # all that lateness depends on


def with_days_spent(
    course: Mapping[str, tuple[Facts, Rules]], same: Mapping[str, str]
) -> dict[str, tuple[Facts, Rules]]:
    """The same, with `slip_days_spent` filled in. `same` gives each student's id in the term."""
    spent: Counter[str] = Counter()
    found, names = {}, in_order_of_due_dates(course)
    for name in names:
        facts, rules = course[name]
        by_any_id = {**spent, **{student: spent[person] for student, person in same.items()}}
        found[name] = facts, replace(rules, slip_days_spent=by_any_id)
        if rules.term.slip_days and name != names[-1]:
            # With all their days in hand, a student spends what this assignment needs.
            for marks in results(Facts(e for e in facts.entries if e.kind in HANDING_IN), rules):
                spent[same.get(marks.student, marks.student)] += marks.lateness.slip_days
    return found


def in_order_of_due_dates(course: Mapping[str, tuple[Facts, Rules]]) -> list[str]:
    """Those that have none come last, by name."""

    def due(name: str) -> tuple[datetime, str]:
        facts, rules = course[name]
        in_lms = (rules.deadline.read(e.due) for e in facts.enrolled.values() if e.due)
        own = rules.deadline.due or rules.nbgrader.due
        return own or min(filter(None, in_lms), default=datetime.max), name

    return sorted(course, key=due)
