"""Who is in the class: those whom `collect` has met, and those whom only nbgrader knows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from nbgrader import api
from sqlalchemy import select

from perclib.course.folder import Course
from perclib.students.identity import FOR_ONE_ASSIGNMENT, Kind, each_called, pair
from perclib.students.ledger import Entry, Ledger, read_ledgers

Value = TypeVar("Value")


class Names:
    """Whom the instructor means by each of some texts: any id, a name, or a group's name."""

    def __init__(self, course: Course, assignment: str, texts: Sequence[str]) -> None:
        ledgers = read_ledgers(course) if texts else {}
        own = ledgers.pop(assignment, Ledger())
        known = {e.student: _lasting(e) for each in ledgers.values() for e in each.entries}
        known = {student: e for student, e in known.items() if e.ids and student not in own.retired}
        people = list((known | {entry.student: entry for entry in own.entries}).values())
        ids = (
            {person.student for person in people} | with_a_folder(course, assignment)
            if texts
            else set()
        )
        self.ambiguous: dict[str, list[Entry]] = {}
        self.meant: dict[str, list[str]] = {}
        for text, indices in each_called(texts, people).items():
            found = [people[i] for i in indices]
            found = [entry for entry in found if entry in own.entries] or found
            members = [e for e in own.entries if e.group.casefold() == text.casefold()]
            if members and not any(entry.enrolled for entry in found):
                self.meant[text] = [entry.student for entry in members]
            elif text in ids:
                self.meant[text] = [text]
            elif len(found) == 1:
                self.meant[text] = [found[0].student]
            elif found:
                self.ambiguous[text] = found
            else:
                self.meant[text] = [text]  # perhaps one whom only nbgrader knows

    def by_student(self, values: Iterable[tuple[str, Value]]) -> dict[str, list[Value]]:
        found = defaultdict(list)
        for text, value in values:
            for student in self.meant.get(text, []):
                found[student].append(value)
        return dict(found)


def known_elsewhere(
    course: Course, gradebook: api.Gradebook, ledgers: dict[str, Ledger], assignment: str
) -> list[Entry]:
    """The students of the course whom this assignment's ledger lacks, with their lasting ids."""
    known: dict[str, Entry] = {}
    for name in sorted(ledgers, key=lambda name: name != assignment):
        lasting = [_lasting(entry) for entry in ledgers[name].entries if not entry.is_group]
        new = [e for e in lasting if e.student not in known and (e.ids or e.enrolled)]
        # Collected from Moodle before any roster, one student has an id for each assignment.
        twins = pair(new, list(known.values()))
        known |= {e.student: e for i, e in enumerate(new) if i not in twins or twins[i].by_name}
        for entry in lasting:
            known.get(entry.student, entry).learn(entry)

    met = {entry.student for ledger in ledgers.values() for entry in ledger.entries}
    met |= {student for ledger in ledgers.values() for student in ledger.retired}
    for student in with_a_folder(course, assignment) - met:
        known[student] = Entry(ids={"id": student}, student=student)
    table = api.Student
    columns = table.id, table.first_name, table.last_name, table.email, table.lms_user_id
    for student, first, last, email, lms_id in gradebook.db.execute(select(*columns)):
        if student not in met:
            given: dict[Kind, str] = {"id": student, "email": email, "login": lms_id}
            ids = {kind: text for kind, text in given.items() if text}
            name = " ".join(filter(None, (first, last)))
            known[student] = Entry(name, ids, enrolled=bool(name), student=student)

    own = ledgers.get(assignment, Ledger())
    here = {*own.retired, *(entry.student for entry in own.entries)}
    return [entry for student, entry in sorted(known.items()) if student not in here]


def with_a_folder(course: Course, assignment: str) -> set[str]:
    """Whoever has work in submitted/, however it came there."""
    folders = course.path("submitted").glob("[!.]*")
    return {folder.name for folder in folders if (folder / assignment).is_dir()}


def _lasting(entry: Entry) -> Entry:
    ids = {kind: text for kind, text in entry.ids.items() if kind not in FOR_ONE_ASSIGNMENT}
    return Entry(entry.name, ids, entry.enrolled, entry.student)
