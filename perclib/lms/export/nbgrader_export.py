"""Lets `nbgrader export` write perclib's marks, in nbgrader's own columns."""

import csv
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from perclib.course.folder import Course
from perclib.gradebook.marks import total
from perclib.gradebook.opening import read_term
from perclib.lms.export.own_formats import csv_cell

HEADINGS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


class CsvExport(ExportPlugin):
    """Exports today's marks. nbgrader's tables may be older, and hold a group's work once."""

    def export(self, gradebook: Gradebook) -> None:
        course = Course(Path(self.parent.coursedir.root))
        people = {s.id: (s.last_name, s.first_name, s.email) for s in gradebook.students}
        built = {assignment.name for assignment in gradebook.assignments}
        rows = [
            (
                *(name, marks.lateness.due, marks.lateness.handed_in, marks.student),
                *people.get(marks.student, (None, None, None)),
                # Work with no mark has 0, as under plain nbgrader.
                total([marks.score, marks.late_penalty]),
                *(marks.late_penalty, total([marks.score]), marks.max_score),
            )
            for name, students in sorted(read_term(course).results.items())
            if name in built and name in map(str, self.assignment or [name])
            for marks in students
            if marks.student in map(str, self.student or [marks.student])
        ]
        self.log.info("Exporting grades to %s", path := Path(self.to or "grades.csv"))
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(HEADINGS)
            writer.writerows(
                [csv_cell(c) if isinstance(c, str) else c for c in row] for row in rows
            )
