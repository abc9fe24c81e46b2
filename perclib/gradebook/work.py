"""The facts about one piece of work, and which of them count now."""

from collections.abc import Sequence
from functools import cached_property

from perclib.gradebook.attempts import handed_in, in_order
from perclib.gradebook.facts import Attempt, Decision, Facts, HandMark, Run, grouped
from perclib.gradebook.reasons import Reason

EARLIER_WORK = (
    "This resubmission was not marked. Enter marks for it by hand, or clear this review without "
    "any to let the marks of the earlier work stand."
)
EARLIER_TESTS = " The tests have changed since those were given."


class WorkFacts:
    """The attempts, runs, hand marks and decisions for one folder of submitted/.

    What people entered is looked up under the ids of all its `authors`, so that it follows a
    group's answers from one member's folder to another's.
    """

    def __init__(self, facts: Facts, student: str, authors: Sequence[str] = ()) -> None:
        self.student, self.authors = student, list(authors) or [student]
        self.attempts = in_order(facts.of(Attempt, student))
        self.handed_in = handed_in(self.attempts)
        self.runs = facts.of(Run, student)
        self.decisions = {each.reason: each for each in facts.of(Decision, *self.authors)}
        self._all_runs = facts.of(Run, *self.authors)
        self._entered = grouped((mark.cell, mark) for mark in facts.of(HandMark, *self.authors))

    @cached_property
    def run(self) -> Run | None:
        """The run that counts: the latest, unless a person has let `earlier_run` stand."""
        if (earlier := self.earlier_run) and self.is_cleared(self.on_earlier_work):
            latest = self.runs[-1]
            if not any(_is_a_mark(self._for_the_answer(path, latest)) for path in self._entered):
                return earlier
        return self.runs[-1] if self.runs else None

    @property
    def earlier_run(self) -> Run | None:
        """The last run of readable work, if the latest work is unreadable."""
        readable = [run for run in self.runs if run.notebooks]
        return readable[-1] if readable and not self.runs[-1].notebooks else None

    @property
    def on_earlier_work(self) -> Reason:
        """The earlier work cannot be run again, so a change of the tests reopens this review."""
        latest, earlier = self.runs[-1], self.earlier_run
        if earlier and earlier.tests != latest.tests:
            return Reason("lapsed", EARLIER_WORK + EARLIER_TESTS, about=latest.work + latest.tests)
        return Reason("lapsed", EARLIER_WORK, about=latest.work)

    def is_cleared(self, reason: Reason) -> bool:
        return reason in self.decisions and self.decisions[reason].cleared

    def entered(self, path: str) -> list[HandMark]:
        """Every hand mark for one cell, whichever answer it was for."""
        return self._entered.get(path, [])

    def hand_mark(self, path: str) -> HandMark | None:
        """What was last entered for the answer that the cell holds now."""
        return self._for_the_answer(path, self.run) if self.run else None

    def lapsed_mark(self, path: str) -> HandMark | None:
        """The last mark for an earlier answer, while nothing is entered for this one."""
        entered = self.entered(path)
        is_lapsed = entered and _is_a_mark(entered[-1]) and not _is_a_mark(self.hand_mark(path))
        return entered[-1] if is_lapsed else None

    def _for_the_answer(self, path: str, run: Run) -> HandMark | None:
        answer = run.answers[path].digest if path in run.answers else None
        for mark in reversed(self.entered(path)):
            if mark.answer == answer or mark.work == run.work:
                return mark
            # The same files hold the same answer, even if another release or source rereads them.
            read = (each for each in self._all_runs if each.work == mark.work)
            if any(each.answer_digest(path) == answer for each in read):
                return mark
        return None


def _is_a_mark(mark: HandMark | None) -> bool:
    return bool(mark and (mark.items or mark.typed is not None or mark.extra))
