"""Which of a student's attempts counts, and when it was handed in."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from perclib.gradebook.facts import FOLDER, Attempt, Facts


def in_order(facts: Iterable[Attempt]) -> list[Attempt]:
    """A student's attempts as last corrected, in the LMS's order or else as collected."""
    ordered: list[Attempt] = []
    for new in {attempt.number: attempt for attempt in facts}.values():
        later = (
            place
            for place, old in enumerate(ordered)
            if old.source == new.source and new.order and (old.order or 0) > new.order
        )
        ordered.insert(next(later, len(ordered)), new)
    return ordered


def handed_in(attempts: Sequence[Attempt]) -> list[Attempt]:
    """The attempts that are neither drafts nor withdrawn. The last of them counts."""
    found: list[Attempt] = []
    for attempt in attempts:
        if attempt.state == "withdrawn":
            found = [each for each in found if each.source not in (attempt.source, FOLDER)]
        elif attempt.state == "handed-in":
            found.append(attempt)
    return found


def with_files(attempts: Sequence[Attempt]) -> list[Attempt]:
    """The attempts that are handed in and collected. The last of them lies in submitted/."""
    return [attempt for attempt in handed_in(attempts) if attempt.digest]


def is_taken_back(attempts: Sequence[Attempt]) -> bool:
    """Whether there were attempts, and the instructor has taken back them all."""
    return bool(attempts) and all(attempt.taken_back for attempt in attempts)


def collected_from(source: str, facts: Facts, student: str) -> Attempt | None:
    """A student's latest attempt that was collected from this source."""
    attempts = with_files(in_order(facts.of(Attempt, student)))
    return next((each for each in reversed(attempts) if each.source == source), None)


def timed(attempts: Sequence[Attempt]) -> Attempt | None:
    """The latest attempt that says how late it is. Later work with no time keeps that lateness."""
    return next((each for each in reversed(attempts) if each.time or each.late), None)


def from_folder(
    student: str, attempts: Sequence[Attempt], digest: str, stamp: str | None
) -> Attempt | None:
    """The attempt that a folder of submitted/ amounts to, unless it holds nothing new.

    nbgrader's exchange and the instructor put work there, mend it, and write its timestamp.txt.
    """
    counted = with_files(attempts)
    since = attempts[attempts.index(counted[-1]) + 1 :] if counted else attempts
    known = timed(counted)
    time = None if known and stamp == known.time else stamp
    number = max((attempt.number for attempt in attempts), default=0) + 1
    if counted and digest == counted[-1].digest:
        same = replace(counted[-1], number=number, source=FOLDER, order=None, time=time)
        return same if time else None
    if any(digest == attempt.digest for attempt in since):
        return None
    return Attempt(student=student, number=number, source=FOLDER, digest=digest, time=time)
