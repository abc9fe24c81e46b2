"""Enter the class into nbgrader's own list of students."""

from collections.abc import Iterable

from nbgrader import api

from perclib.students.ledger import Entry


def enter_students(gradebook: api.Gradebook, entries: Iterable[Entry]) -> None:
    """So that the formgrader shows names. One that the instructor has entered stays."""
    rows = {student.id: student for student in gradebook.students}
    for entry in entries:
        if (row := rows.get(entry.student)) is None:
            gradebook.db.add(row := api.Student(id=entry.student))
        # A name from a download is often squashed, and gives way to a roster's.
        unnamed = not row.first_name and (entry.enrolled or not row.last_name)
        if unnamed and entry.name not in ("", entry.student):
            if entry.is_group:
                first, last = "", entry.name
            elif "," in entry.name:
                last, _, first = entry.name.partition(",")
            else:
                first, _, last = entry.name.rpartition(" ")
            row.first_name, row.last_name = first.strip() or None, last.strip()
        row.email = row.email or entry.ids.get("email")
        row.lms_user_id = row.lms_user_id or entry.ids.get("canvas")
    gradebook.db.commit()
