"""What the manual says that marks are, for the state machine. It imports nothing of perclib.

The assignment has a test of 6 points and an essay of 4. A day late costs a tenth. Before it came
a quiz, on which amy spent the one slip day that each student has. She may be in a team of two.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

QUIZ = {"amy": 6, "bob": 0, "cy": 6}  # out of 6


class HandIn(NamedTuple):
    x: int
    essay: str
    days_late: int
    number: int


@dataclass
class Model:
    team: tuple = ()
    roster: set = field(default_factory=lambda: set(QUIZ))
    in_lms: dict = field(default_factory=dict)  # each student's latest HandIn, or None
    collected: dict = field(default_factory=dict)
    days_late: dict = field(default_factory=dict)  # by student, then by x and essay
    runs: dict = field(default_factory=dict)  # x, the essay, and the x that the test wanted
    by_hand: dict = field(default_factory=dict)  # by student and essay: a mark, or "item"
    wanted: int = 1
    deduction: float = 1
    adjustments: dict = field(default_factory=dict)
    drop_lowest: int = 0

    def with_teammates(self, student):
        return self.team if student in self.team else (student,)

    def mark(self, student, mark):
        for each in self.with_teammates(student):
            self.by_hand[each, self.runs[each][1]] = mark

    def collect(self):
        self.collected |= {student: self.in_lms.get(student) for student in self.roster}
        self.note_times()

    def note_times(self):
        for student, work in self.collected.items():
            known = self.days_late.get(student, {})
            self.days_late[student] = known | {work[:2]: work.days_late} if work else {}

    def grade(self):
        for student, work in self.collected.items():
            if work:
                self.runs[student] = work.x, work.essay, self.wanted

    def essay_mark(self, student):
        mark = self.by_hand.get((student, self.runs[student][1]))
        return 4 - self.deduction if mark == "item" else mark

    def earned(self, student, slip_days):
        """Until newer work is graded, the marks keep the lateness of the work that earned them."""
        x, essay, wanted = self.runs[student]
        late = self.days_late[student].get((x, essay), self.collected[student].days_late)
        days = max(0, late - slip_days)
        return (6 * (x == wanted) + (self.essay_mark(student) or 0)) * (1 - days / 10)

    def score(self, student):
        if not self.collected.get(student) or student not in self.runs:
            return None
        if self.is_excused(student):
            return round(self.earned(student, slip_days=0), 6)
        earned = self.earned(student, slip_days=student != "amy")
        return round(max(0, earned + self.adjustments.get(student, 0)), 6)

    def is_excused(self, student):
        return self.adjustments.get(student) == "excused"

    def may_go_out(self, student, so_far=False):
        if self.score(student) is None:
            return False
        is_current = self.runs[student] == (*self.collected[student][:2], self.wanted)
        return is_current and (so_far or self.essay_mark(student) is not None)

    def total(self, student):
        """The assignment weighs 3, and the quiz 1. None while the total is held back."""
        quiz = 100 * QUIZ[student] / 6
        if self.is_excused(student):
            return quiz
        if self.collected.get(student) and not self.may_go_out(student):
            return None
        if not any(self.collected.values()):
            return None
        own = 10 * (self.score(student) or 0)
        return max(quiz, own) if self.drop_lowest else (3 * own + quiz) / 4
