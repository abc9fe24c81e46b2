"""Take each submission from submitted/ to the gradebook and autograded/.

The gradebook is written first, and the folder with its record last. A submission is up to date
only if the two agree, so one that a killed grader left between them is simply graded again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from perclib.gradebook.database import sole_writer, sync_notebooks
from perclib.gradebook.grade_rows import CellKey, GradeRows, Stored
from perclib.gradebook.graded_folders import GradedFolders
from perclib.gradebook.penalties import apply_late_penalties
from perclib.gradebook.records import Record, handed_in_again
from perclib.grading.assignment import Assignment
from perclib.grading.pending import Pending


@contextmanager
def recording(assignment: Assignment, only: str | None = None) -> Iterator["Recorder"]:
    """Ends by settling the late penalties of the class, or of `only` that student."""
    course = assignment.course
    with sole_writer(course) as gradebook:
        sync_notebooks(course, gradebook, assignment.name, assignment.notebooks)
        yield Recorder(assignment, GradeRows(gradebook, assignment.name))
        apply_late_penalties(course, gradebook, assignment.name, only)


class Recorder:
    def __init__(self, assignment: Assignment, rows: GradeRows) -> None:
        self._assignment, self._rows = assignment, rows
        self.folders = GradedFolders(assignment.course, assignment.name)

    def is_up_to_date(self, student: str) -> bool:
        record = self.folders.record(student)
        if not record or record.fingerprints.get("assignment") != self._assignment.fingerprint:
            return False
        stored = {key: grade.auto_score for key, grade in self._rows.grades(student).items()}
        agree = all(stored.get((t.notebook, t.cell)) == t.score for t in record.tests)
        ran = all(run.fingerprint for run in record.runs.values())
        folder = self.folders.folder(student)
        return (
            bool(stored)
            and ((agree and ran) or record.status == "unreadable")
            and all((folder / f"{m.id}.ipynb").is_file() for m in self._assignment.notebooks)
            and not handed_in_again(self._assignment.course, self._assignment.name, student, record)
        )

    def open(self, student: str) -> Pending:
        return Pending(self._assignment, student, self.folders)

    def record(self, pending: Pending) -> Record:
        """Once all of its jobs have their outcomes."""
        student, record = pending.student, pending.record()
        stored = self._rows.grades(student)
        if record.status == "unreadable" and _holds_work(stored, pending.earlier):
            return self._keep_earlier(pending, record)
        changed = _changed_since_marked(stored, pending.earlier, record)
        for _, cell in changed:
            record = _with_reason(
                record, f"The work for {cell} changed after it was marked by hand."
            )
        self._rows.write(
            student, pending.timestamp, pending.scores(), pending.unanswered(), changed
        )
        self.folders.put(student, pending.files(), record)
        return record

    def answers_waiting(self, student: str) -> int:
        grades = self._rows.grades(student).values()
        return sum(grade.auto_score is None and grade.manual_score is None for grade in grades)

    def _keep_earlier(self, pending: Pending, record: Record) -> Record:
        reason = "This resubmission was not marked. The gradebook still has the earlier marks."
        record = _with_reason(record, reason)
        earlier = pending.earlier or Record("graded")
        record = replace(
            record,
            tests=earlier.tests,
            runs=earlier.runs,
            fingerprints=earlier.fingerprints | record.fingerprints,
        )
        notebooks = self._assignment.notebooks
        if all(self.folders.notebook(pending.student, source.id) for source in notebooks):
            self.folders.amend(pending.student, record)
        else:
            self.folders.put(pending.student, pending.files(), record)
        return record


def _holds_work(stored: dict[CellKey, Stored], earlier: Record | None) -> bool:
    return bool(stored) and (
        bool(earlier and earlier.runs) or any(g.auto_score for g in stored.values())
    )


def _changed_since_marked(
    stored: dict[CellKey, Stored], earlier: Record | None, record: Record
) -> list[CellKey]:
    before = earlier.fingerprints if earlier else {}
    return [
        key
        for key, grade in stored.items()
        if grade.manual_score is not None
        and (name := "/".join(key)) in before
        and before[name] != record.fingerprints.get(name)
    ]


def _with_reason(record: Record, reason: str) -> Record:
    return replace(
        record,
        status="needs-review" if record.status == "graded" else record.status,
        notes=[reason, *record.notes],
        review=[*record.review, reason],
    )
