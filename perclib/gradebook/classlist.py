"""Who is in the course, and whom the instructor means by an id or a name."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from perclib.gradebook.facts import Enrolment, grouped
from perclib.students.identity import FOR_ONE_ASSIGNMENT, Person, each_called, pair

Value = TypeVar("Value")
# By assignment, then by student: the latest of each, also of those who have left.
Enrolments = Mapping[str, Mapping[str, Enrolment]]


class Everyone:
    """The students of the whole course: those whom `collect` has met, and those in nbgrader."""

    def __init__(self, enrolments: Enrolments, in_nbgrader: Iterable[Enrolment]) -> None:
        self._enrolments, self._term_ids = enrolments, _term_ids(enrolments)
        entries = [entry for each in enrolments.values() for entry in each.values()]
        self._met = {entry.student for entry in entries}
        self._listed = {e.student: e for e in in_nbgrader if e.student not in self._met}
        listed = (entry for entry in entries if entry.state == "listed" and not entry.is_group)
        for entry in map(with_lasting_ids, listed):
            if entry.ids or entry.enrolled:
                self._listed.setdefault(self.term_id(entry.student), entry).learn(entry)
        self._ids = grouped((term_id, student) for student, term_id in self._term_ids.items())

    def term_id(self, student: str) -> str:
        """The one id that stands for this student in the term. Each assignment may have another."""
        return self._term_ids.get(student, student)

    def ids_of(self, student: str) -> list[str]:
        return self._ids.get(self.term_id(student), [student])

    def outside(self, assignment: str, with_work: Collection[str]) -> list[Enrolment]:
        """Those who are not enrolled in this assignment, even if they have work in it."""
        own = self._enrolments.get(assignment, {})
        here = {self.term_id(student) for student in own if own[student].state != "left"}
        found = {s: Enrolment(ids={"id": s}, student=s) for s in with_work if s not in self._met}
        others = (entry for term_id, entry in (found | self._listed).items() if term_id not in here)
        return sorted(others, key=lambda entry: entry.student)


def _term_ids(enrolments: Enrolments) -> dict[str, str]:
    """Tell which ids, in different assignments, are one student's. A name alone joins nobody."""
    known: dict[str, Person] = {}
    found: dict[str, str] = {}
    classes = [
        [entry for entry in each.values() if entry.state != "merged" and not entry.is_group]
        for each in enrolments.values()
    ]
    # A roster that gives two kinds of id joins the downloads that each gave one.
    classes.sort(key=lambda entries: max((len(e.ids) for e in entries), default=0), reverse=True)
    for entries in classes:
        lasting = {entry.student: with_lasting_ids(entry) for entry in entries}
        new, here = [s for s in lasting if s not in found], {found.get(s) for s in lasting}
        free = [student for student in known if student not in here]
        twins = pair([lasting[s] for s in new], [known[s] for s in free])
        for place, student in enumerate(new):
            twin = twins.get(place)
            found[student] = free[twin.index] if twin and not twin.by_name else student
        for student, person in lasting.items():
            known.setdefault(found[student], person).learn(person)
    return found


def with_lasting_ids(entry: Enrolment) -> Enrolment:
    """A copy without the ids that hold for one assignment only."""
    ids = {kind: text for kind, text in entry.ids.items() if kind not in FOR_ONE_ASSIGNMENT}
    return Enrolment(entry.name, ids, entry.enrolled, student=entry.student)


class ByStudent(dict[str, list[Value]]):
    """Files values that the instructor has given to any id, a name or a group, by student."""

    def __init__(
        self, given: Sequence[tuple[str, Value]], own: list[Enrolment], others: list[Enrolment]
    ) -> None:
        """`own` are enrolled in the assignment, and `others` elsewhere in the course."""
        people = own + others
        ids = {person.student for person in people}
        members = grouped((entry.group.casefold(), entry.student) for entry in own)
        self.meant: dict[str, list[str]] = {}  # the students, by what the instructor wrote
        self.ambiguous: dict[str, list[Enrolment]] = {}
        for text, indices in each_called([text for text, _ in given], people).items():
            found = [people[i] for i in indices if i < len(own)] or [people[i] for i in indices]
            if members[text.casefold()] and not any(entry.enrolled for entry in found):
                self.meant[text] = members[text.casefold()]
            elif text in ids or not found:
                self.meant[text] = [text]
            elif len(found) == 1:
                self.meant[text] = [found[0].student]
            else:
                self.ambiguous[text] = found
        for text, value in given:
            for student in self.meant.get(text, []):
                self.setdefault(student, []).append(value)
