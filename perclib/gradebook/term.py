"""Works out each student's total for the term from the results of its assignments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, Self

from perclib.gradebook.classlist import Everyone, with_lasting_ids
from perclib.gradebook.facts import Enrolment, Facts, grouped
from perclib.gradebook.lateness import due_date
from perclib.gradebook.marks import StudentMarks
from perclib.gradebook.reasons import NOTHING_COLLECTED, OUT_OF_DATE, UNCLAIMED, Reason
from perclib.gradebook.results import Results
from perclib.gradebook.rules import Rules, TermSettings
from perclib.gradebook.slip_days import carry_slip_days
from perclib.students.identity import Kind, Person, spellings


@dataclass(frozen=True)
class Part:
    """One assignment in one student's total."""

    assignment: str
    state: Literal["counted", "dropped", "excused", "not-due", "no-mark"]
    marks: StudentMarks | None  # None if they were not in its class
    max_score: float
    weight: float  # as c.Term.weights gives it, or else the assignment's points
    held_back: list[Reason] = field(default_factory=list)

    @property
    def is_missing(self) -> bool:
        return not self.marks or self.marks.status == "missing"

    @property
    def why_zero(self) -> str:
        """Why missing work counts 0. Empty if it is not missing, or is left out."""
        why = "nothing was handed in" if self.marks else "not on its roster"
        return why if self.is_missing and self.state in ("counted", "dropped") else ""

    @property
    def share(self) -> float:
        """The mark as a share of the assignment's points. Missing work has 0."""
        return ((self.marks and self.marks.score) or 0.0) / self.max_score


@dataclass(frozen=True)
class Total:
    """One student's total for the term, and the parts that make it up."""

    student: str
    name: str
    ids: dict[Kind, str]
    parts: list[Part]  # in the order of the due dates
    has_left: bool  # they were on a roster, and are not on the latest

    @property
    def counted(self) -> list[Part]:
        return [part for part in self.parts if part.state == "counted"]

    @property
    def total(self) -> float | None:
        """The total out of 100, or None while nothing counts."""
        return round(100 * _mean(self.counted), 6) if self.counted else None

    def percent_of(self, part: Part) -> float:
        """How much of the total this assignment makes up."""
        weights = sum(each.weight for each in self.counted)
        return 100 * part.weight / weights if part.state == "counted" else 0.0

    @property
    def slip_days(self) -> dict[str, int]:
        """The slip days that were spent, by assignment."""
        spent = {p.assignment: p.marks.lateness.slip_days for p in self.parts if p.marks}
        return {assignment: days for assignment, days in spent.items() if days}

    @property
    def held_back(self) -> list[tuple[str, Reason]]:
        """Why the total is not final. A dropped mark counts too, as it decides what is dropped."""
        return [(part.assignment, reason) for part in self.parts for reason in part.held_back]

    def may_go_out(self, so_far: bool = False) -> bool:
        """The rule for a single mark, which each part of the total must meet."""
        if self.total is None or any(part.state == "no-mark" for part in self.parts):
            return False
        return not any(not so_far or reason.kind in OUT_OF_DATE for _, reason in self.held_back)


@dataclass(frozen=True)
class Term:
    """All that the term's export, page and history are made from."""

    facts: dict[str, Facts]  # each of these by assignment, in the order of the due dates
    rules: dict[str, Rules]
    results: dict[str, list[StudentMarks]]
    totals: list[Total]  # by student

    @property
    def settings(self) -> TermSettings:
        return next(iter(self.rules.values())).term


def term(assignments: Sequence[Results], everyone: Everyone, now: datetime) -> Term:
    """The term as it stands `now`, which is in UTC."""
    classes = [_Assignment(each, everyone) for each in carry_slip_days(assignments, everyone)]
    people: dict[str, Person] = {}
    for each in classes:
        for student, marks in each.marks.items():
            entry = with_lasting_ids(Enrolment(marks.name, marks.ids, student in each.on_roster))
            people.setdefault(student, entry).learn(entry)
    last = next((each.on_roster for each in reversed(classes) if each.on_roster), {})
    # Whoever was first listed after that roster was given has joined, and not left.
    given = max(last.values(), default=0)
    earlier = {s for each in classes for s, fact in each.on_roster.items() if fact < given}
    totals = []
    for student, person in sorted(people.items()):
        parts = [each.part(student, person, now, classes) for each in classes if each.rules.weight]
        has_left = student in earlier and student not in last
        parts = _with_drops(parts, classes[0].rules.term.drop_lowest)
        totals.append(Total(student, person.name, person.ids, parts, has_left))
    return Term(
        {each.name: each.facts for each in classes},
        {each.name: each.rules for each in classes},
        {each.name: each.results for each in classes},
        totals,
    )


class _Assignment:
    """One assignment's results, under each student's id for the term."""

    def __init__(self, assignment: Results, everyone: Everyone) -> None:
        self.facts, self.rules, self.results = assignment.facts, assignment.rules, assignment.of()
        self.name, term_id = self.rules.assignment, everyone.term_id
        # Under two ids of one student, the one with work wins.
        ordered = sorted(self.results, key=lambda marks: marks.status != "missing")
        self.marks = {term_id(marks.student): marks for marks in ordered}
        # Each with the number of the fact that lists them.
        self.on_roster = {term_id(s): e.id for s, e in self.facts.enrolled.items() if e.enrolled}
        self._excused = set(map(term_id, self.rules.excused))
        self._is_collected = any(marks.attempt for marks in self.results)
        dues = sorted(filter(None, (marks.lateness.due for marks in self.results)))
        self._usual_due = dues[len(dues) // 2] if dues else None
        with_work = ((s, Person(marks.name)) for s, marks in self.marks.items() if marks.attempt)
        self._authors = grouped((name, s) for s, person in with_work for name in spellings(person))

    def part(self, student: str, person: Person, now: datetime, classes: Sequence[Self]) -> Part:
        marks = self.marks.get(student)
        part = Part(self.name, "counted", marks, self.rules.max_score, self.rules.weight)
        if student in self._excused:
            return replace(part, state="excused")
        if marks:
            due, now = marks.lateness.due, max(now, marks.lateness.handed_in or now)
        else:
            due = due_date(Enrolment(student=student), self.rules)
        # With no due date at all, an assignment is over once its work has been collected.
        due = due or self._usual_due
        if due > now if due else not self._is_collected:
            return replace(part, state="not-due")
        if part.is_missing:
            doubts = [*self._doubts(student, person, classes)]
            held = [*doubts, *(marks.held_back if marks else ())]
            return replace(part, state="no-mark" if doubts else "counted", held_back=held)
        assert marks
        part = replace(part, held_back=marks.held_back)
        return replace(part, state="no-mark") if marks.score is None else part

    def _doubts(self, student: str, person: Person, classes: Sequence[Self]) -> Iterator[Reason]:
        """Why it is not certain that this student handed in nothing."""
        if not self._is_collected:
            yield NOTHING_COLLECTED
        namesakes = {other for name in spellings(person) for other in self._authors.get(name, ())}
        if not all(any(c.tells_apart(student, other) for c in classes) for other in namesakes):
            yield UNCLAIMED

    def tells_apart(self, *students: str) -> bool:
        """Whether it shows them to be different people: all on its roster, or all with work."""
        have_work = all(s in self.marks and self.marks[s].attempt for s in students)
        return have_work or self.on_roster.keys() >= set(students)


def _with_drops(parts: list[Part], number: int) -> list[Part]:
    """Drop those whose loss leaves the highest total. One always stays.

    Under unequal weights those need not be the lowest. The parts that stand highest above a total,
    by weight, give a total at least as high, so a few rounds reach the best (Dinkelbach's method).
    """
    counted = [part for part in parts if part.state == "counted"]
    kept, number = counted, min(number, len(counted) - 1)
    while number > 0:
        mean = _mean(kept)
        better = sorted(counted, key=lambda part: part.weight * (part.share - mean))[number:]
        if len(kept) == len(better) and _mean(better) <= mean:
            break
        kept = better
    dropped = {part.assignment for part in counted} - {part.assignment for part in kept}
    return [replace(p, state="dropped") if p.assignment in dropped else p for p in parts]


def _mean(parts: Sequence[Part]) -> float:
    return sum(part.weight * part.share for part in parts) / sum(part.weight for part in parts)
