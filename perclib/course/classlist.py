"""Who is in the class: those whom `collect` has met, and those whom only nbgrader knows."""

from nbgrader import api
from sqlalchemy import select

from perclib.course.ledger import Entry, Ledger
from perclib.course.people import FOR_ONE_ASSIGNMENT, Kind
from perclib.folder import Course


def known_elsewhere(
    gradebook: api.Gradebook, ledgers: dict[str, Ledger], assignment: str
) -> list[Entry]:
    """The students of the course whom this assignment's ledger lacks, with their lasting ids."""
    known: dict[str, Entry] = {}
    met = set()
    for ledger in ledgers.values():
        for entry in ledger.entries:
            met.add(entry.student)
            ids = {kind: text for kind, text in entry.ids.items() if kind not in FOR_ONE_ASSIGNMENT}
            if ids or entry.enrolled:
                seen = Entry(entry.name, ids, entry.enrolled, entry.student)
                known.setdefault(entry.student, seen).learn(seen)
    table = api.Student
    columns = table.id, table.first_name, table.last_name, table.email, table.lms_user_id
    for student, first, last, email, lms_id in gradebook.db.execute(select(*columns)):
        if student not in met:
            given: dict[Kind, str] = {"id": student, "email": email, "login": lms_id}
            ids = {kind: text for kind, text in given.items() if text}
            name = " ".join(filter(None, (first, last)))
            known[student] = Entry(name, ids, enrolled=bool(name), student=student)
    here = {entry.student for entry in ledgers.get(assignment, Ledger()).entries}
    return [entry for student, entry in sorted(known.items()) if student not in here]


def with_a_folder(course: Course, assignment: str) -> set[str]:
    """Whoever has work in submitted/, however it came there."""
    folders = course.path("submitted").glob("[!.]*")
    return {folder.name for folder in folders if (folder / assignment).is_dir()}
