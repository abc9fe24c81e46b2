"""Who is in the class: those whom `collect` has met, and those whom only nbgrader knows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from perclib.gradebook.facts import Enrolment
from perclib.students.identity import FOR_ONE_ASSIGNMENT, each_called, pair

Value = TypeVar("Value")
# By assignment, then by student: the latest of each, also of those who have left.
Enrolments = Mapping[str, Mapping[str, Enrolment]]


class Names:
    """Whom the instructor means by each of some texts: any id, a name, or a group's name."""

    def __init__(
        self, texts: Sequence[str], own: Sequence[Enrolment], others: Sequence[Enrolment]
    ) -> None:
        """`own` are enrolled in the assignment, and `others` elsewhere in the course."""
        people = [*own, *others]
        ids = {person.student for person in people}
        self.ambiguous: dict[str, list[Enrolment]] = {}
        self.meant: dict[str, list[str]] = {}
        for text, indices in each_called(texts, people).items():
            found = [people[i] for i in indices if i < len(own)] or [people[i] for i in indices]
            members = [entry for entry in own if entry.group.casefold() == text.casefold()]
            if members and not any(entry.enrolled for entry in found):
                self.meant[text] = [entry.student for entry in members]
            elif text in ids or not found:
                self.meant[text] = [text]
            elif len(found) == 1:
                self.meant[text] = [found[0].student]
            else:
                self.ambiguous[text] = found

    def by_student(self, values: Iterable[tuple[str, Value]]) -> dict[str, list[Value]]:
        found = defaultdict(list)
        for text, value in values:
            for student in self.meant.get(text, []):
                found[student].append(value)
        return dict(found)


def known_elsewhere(
    assignment: str,
    enrolments: Enrolments,
    in_nbgrader: Iterable[Enrolment],
    with_work: Collection[str],
) -> list[Enrolment]:
    """The students of the course who are not enrolled in this assignment, with lasting ids."""
    known: dict[str, Enrolment] = {}
    for name in sorted(enrolments, key=lambda name: name != assignment):
        listed = [e for e in enrolments[name].values() if e.state == "listed" and not e.is_group]
        lasting = [with_lasting_ids(entry) for entry in listed]
        new = [e for e in lasting if e.student not in known and (e.ids or e.enrolled)]
        # Collected from Moodle before any roster, one student has an id for each assignment.
        twins = pair(new, list(known.values()))
        known |= {e.student: e for i, e in enumerate(new) if i not in twins or twins[i].by_name}
        for entry in lasting:
            known.get(entry.student, entry).learn(entry)

    met = {student for each in enrolments.values() for student in each}
    known |= {s: Enrolment(ids={"id": s}, student=s) for s in with_work if s not in met}
    known |= {entry.student: entry for entry in in_nbgrader if entry.student not in met}
    here = {s for s, entry in enrolments.get(assignment, {}).items() if entry.state != "left"}
    return [entry for student, entry in sorted(known.items()) if student not in here]


def with_lasting_ids(entry: Enrolment) -> Enrolment:
    ids = {kind: text for kind, text in entry.ids.items() if kind not in FOR_ONE_ASSIGNMENT}
    return Enrolment(entry.name, ids, entry.enrolled, student=entry.student)
