"""Works out how late a piece of work is, after extensions and slip days.

What that costs is left to the course's late policy: see `perclib.grading.deadlines`.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta

from perclib.gradebook.attempts import timed
from perclib.gradebook.due_dates import in_utc, names_no_zone
from perclib.gradebook.facts import FOLDER, Attempt, Enrolment
from perclib.gradebook.marks import Lateness, total
from perclib.gradebook.reasons import EARLIER_TIME, NO_TIME, NO_ZONE, Reason
from perclib.gradebook.rules import Rules

ONLY_A_FLAG = "The LMS flags this as late but gives no time, so no late penalty is applied here."
DAY = timedelta(days=1).total_seconds()
WESTERNMOST = timedelta(hours=12).total_seconds()  # how far a local time can lie behind UTC


def lateness(
    student: str,
    copies: Sequence[Sequence[Attempt]],
    authors: Sequence[Enrolment],
    scores: Mapping[str, float] | None,
    rules: Rules,
    spenders: Sequence[str],
) -> tuple[Lateness, list[Reason]]:
    """The lateness of the work in `student`'s folder, and what there is to say about it.

    `copies` has, for each of the `authors` who handed it in, their attempts up to that one. The
    first copy counts, and the latest due date. `scores` are by notebook, once it is graded. It
    takes a slip day for each day begun, while all of the `spenders` have one left.
    """

    def penalties(seconds: float) -> dict[str, float]:
        marked = scores.items() if scores and seconds > 0 else ()
        return {name: rules.late_penalty(student, score, seconds) for name, score in marked}

    due = max(filter(None, (due_date(author, rules) for author in authors)), default=None)
    said = [attempt for attempt in map(timed, copies) if attempt]
    times = [(at, a) for a in said if a.time and (at := rules.deadline.read(a.time))]
    at, attempt = min(times, key=lambda pair: pair[0], default=(None, said[0] if said else None))
    if at is None or due is None:
        reasons = []
        if attempt and attempt.time and at is None:
            text = "timestamp.txt holds no time, so lateness is unknown."
            reasons.append(Reason("timestamp", text, about=attempt.time))
        elif attempt and attempt.late:
            is_costly = any(penalties(1).values())
            text = (
                ONLY_A_FLAG if at is None else "The LMS flags this as late, but no due date is set."
            )
            reasons.append(Reason("late-flag" if is_costly else "late", text, about=attempt.digest))
        elif at is None and due and copies[0] and _may_be_late(copies[0][-1]):
            reasons.append(NO_TIME)
        return Lateness(at, due), reasons

    assert attempt and attempt.time
    seconds = max(0.0, (at - due).total_seconds())
    if rules.deadline.zone is None and names_no_zone(attempt.time):
        # Both are read as UTC, which is right only if the due date is the LMS's own.
        margin = WESTERNMOST if rules.nbgrader.due else 0
        if any(penalties((at - due).total_seconds() + margin).values()):
            return Lateness(at, due), [NO_ZONE]
    if not seconds:
        return Lateness(at, due), []
    days = min(math.ceil(seconds / DAY), *map(rules.slip_days_left, spenders))
    late = Lateness(at, due, seconds, penalties(seconds - days * DAY), days)
    reasons = [_on_lateness(late, is_marked=scores is not None)]
    if all(attempt is not copy[-1] for copy in copies if copy):
        reasons.append(EARLIER_TIME)
    if any(penalties(seconds).values()):
        reasons += (Reason("due-date", text) for a in authors for text in _doubts(a, rules))
    return late, reasons


def _doubts(entry: Enrolment, rules: Rules) -> Iterator[str]:
    """Why a student may have had longer than `due_date` says."""
    if entry.unread_due and entry.student not in rules.extensions:
        text = "The late penalty leaves out a date in the LMS that cannot be read"
        yield f"{text}: {entry.unread_due}."
    usual = rules.due or due_in_lms(entry, rules)
    for until in rules.extensions.get(entry.student, []):
        if usual and isinstance(until, datetime) and in_utc(until) < usual:
            yield f"The extension until {until:%Y-%m-%d %H:%M} ends before the due date. Check it."


def due_in_lms(entry: Enrolment, rules: Rules) -> datetime | None:
    """The due date that the LMS gives a student, if it gives one."""
    return rules.deadline.read(entry.due) if entry.due else None


def _on_lateness(late: Lateness, is_marked: bool) -> Reason:
    parts, penalty = [f"Late by {_in_words(late.seconds)}"], total(late.penalties.values())
    if late.slip_days:
        parts.append(f"{late.slip_days} slip day{'s' * (late.slip_days > 1)} spent")
    if is_marked:
        parts.append(f"the late penalty is {penalty:g}" if penalty else "no late penalty")
    return Reason("late", f"{'; '.join(parts)}.")


def due_date(entry: Enrolment, rules: Rules) -> datetime | None:
    """A student's own due date: the later of the course's and the LMS's, with any extension."""
    from_lms = due_in_lms(entry, rules)
    start = rules.due or from_lms
    granted = rules.extensions.get(entry.student) or [
        rules.nbgrader.extensions.get(entry.student, timedelta()),
        *rules.term_extensions.get(entry.student, []),
    ]
    dates = [
        in_utc(e) if isinstance(e, datetime) else start and rules.deadline.extended(start, e)
        for e in granted
    ]
    # A date that the instructor has set here overrules the LMS's, but never the course's own.
    overruled = any(isinstance(extension, datetime) for extension in granted)
    dates.append(rules.due if overruled else from_lms)
    return max(filter(None, dates), default=None)


def _in_words(seconds: float) -> str:
    left, parts = math.ceil(seconds), []
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1)):
        number, left = divmod(left, length)
        if number:
            parts.append(f"{number} {unit}{'s' * (number > 1)}")
    return " and ".join(parts[:2])


def _may_be_late(attempt: Attempt) -> bool:
    """An LMS that numbers its attempts and gives no time flags the late ones."""
    return attempt.source != FOLDER and attempt.order is None
