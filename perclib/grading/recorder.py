"""Take each submission from submitted/ to the gradebook and autograded/.

The gradebook is written first, and the folder with its record last. A submission is up to date
only if the two agree, so one that a killed grader left between them is simply graded again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from nbgrader import api

from perclib.gradebook.database import follow_source, scratch_copy, sole_writer
from perclib.gradebook.grade_rows import CellKey, GradeRows, Stored
from perclib.gradebook.graded_folders import GradedFolders
from perclib.gradebook.history import Basis, History
from perclib.gradebook.records import Record, cell_path, handed_in_again
from perclib.gradebook.reviews import Reviews, work_changed
from perclib.gradebook.scores import graded_cells
from perclib.gradebook.settling import settle
from perclib.grading.assignment import Assignment
from perclib.grading.pending import Pending
from perclib.grading.regrading import Regrade, test_fingerprints


@contextmanager
def recording(
    assignment: Assignment, only: str | None = None, dry_run: bool = False
) -> Iterator["Recorder"]:
    """For the class, or `only` that student. A dry run writes to a copy of the gradebook alone."""
    course, name = assignment.course, assignment.name
    with (scratch_copy if dry_run else sole_writer)(course) as gradebook:
        follow_source(course, gradebook, name, assignment.notebooks, only, dry_run)
        yield Recorder(assignment, gradebook, dry_run)


class Brief(NamedTuple):
    """What the summary of a run needs of a record."""

    unreadable: bool
    kept: dict[str, tuple[float, float]]  # by cell_path: the mark that stands, and the lower one
    is_to_retry: bool  # the machine failed it


class Recorder:
    def __init__(self, assignment: Assignment, gradebook: api.Gradebook, dry_run: bool) -> None:
        course, name = assignment.course, assignment.name
        self._assignment, self.gradebook = assignment, gradebook
        self._rows, self._regrade = GradeRows(gradebook, name), Regrade.of(course.config)
        self._tests = test_fingerprints(assignment)
        self.cells = graded_cells(course, gradebook, name)
        self.reviews, self.history = Reviews(gradebook, name), History(gradebook, name)
        self.folders = GradedFolders(course, name, dry_run)
        self.briefs: dict[str, Brief] = {}  # of each student who has been looked at
        self.regraded: set[str] = set()  # those recorded now who had marks before

    def is_up_to_date(self, student: str) -> bool:
        record = self.folders.record(student)
        if not record or record.fingerprints.get("assignment") != self._assignment.fingerprint:
            return False
        stored = {key: grade.auto_score for key, grade in self._rows.grades(student).items()}
        self.briefs[student] = _brief(record)
        kept = record.kept if self._regrade.never_lower else {}
        agree = all(
            stored.get((t.notebook, t.cell)) == kept.get(cell_path(t.notebook, t.cell), t.score)
            for t in record.tests
        )
        ran = all(run.fingerprint for run in record.runs.values())
        folder = self.folders.folder(student)
        return (
            bool(stored)
            and self._basis(student).submission == record.fingerprints.get("submission")
            and ((agree and ran) or record.status == "unreadable")
            and all((folder / f"{m.id}.ipynb").is_file() for m in self._assignment.notebooks)
            and not handed_in_again(self._assignment.course, self._assignment.name, student, record)
        )

    def open(self, student: str) -> Pending:
        return Pending(self._assignment, student, self.folders)

    def record(self, pending: Pending) -> Record:
        """Once all of its jobs have their outcomes."""
        student, record = pending.student, pending.record()
        self.reviews.notice_resolved(student)  # takes the lock, so no marker can come between
        stored, before = self._rows.grades(student), self._basis(student)
        if any(grade.auto_score is not None for grade in stored.values()):
            self.regraded.add(student)
        keeps_earlier = record.status == "unreadable" and _holds_work(stored, pending.earlier)
        if keeps_earlier:
            record = _with_earlier_marks(record, pending.earlier)
            basis = replace(before, submission=record.fingerprints["submission"])
        else:
            basis = self._basis_of(pending, record)
            scores = pending.scores()
            kept = self._regrade.kept(stored, before, scores, basis)
            record = replace(record, kept={cell_path(*key): mark for key, mark in kept.items()})
            self._rows.write(student, pending.timestamp, scores | kept, pending.unanswered())
            self._review_marks_by_hand(student, stored, before, scores | kept, basis)
        self.history.set_basis(student, basis)
        self.reviews.found(student, "grader", record.review, basis.submission)
        self.reviews.flag(student)
        self.gradebook.db.commit()

        notebooks = (self.folders.notebook(student, each.id) for each in self._assignment.notebooks)
        if keeps_earlier and all(notebooks):
            self.folders.amend(student, record)
        else:
            self.folders.put(student, pending.files(), record)
        self.briefs[student] = _brief(record)
        return record

    def settle(self, only: str | None = None) -> None:
        """Once the last submission is recorded."""
        settle(self._assignment.course, self.gradebook, self._assignment.name, only)

    def _basis(self, student: str) -> Basis:
        return self.history.bases(student).get(student, Basis())

    def _basis_of(self, pending: Pending, record: Record) -> Basis:
        prints = record.fingerprints
        return Basis(
            submission=prints["submission"],
            code=pending.code_fingerprint,
            assignment=prints["assignment"],
            work={cell.path: prints.get(cell.path, "") for cell in self.cells},
            tests=self._tests,
            points={cell.path: cell.max_score for cell in self.cells},
        )

    def _review_marks_by_hand(
        self,
        student: str,
        stored: dict[CellKey, Stored],
        before: Basis,
        scores: dict[CellKey, float],
        basis: Basis,
    ) -> None:
        """Such a mark stays, but what it was a judgement of may have gone."""
        new_work = before.submission not in ("", basis.submission)
        for cell in self.cells:
            key = cell.notebook, cell.cell
            grade, score = stored.get(key), scores.get(key)
            if not grade or (grade.manual_score is None and not grade.extra_credit):
                continue
            same_points = before.points.get(cell.path) == cell.max_score
            if new_work and before.work.get(cell.path, "") != basis.work[cell.path]:
                self.reviews.add(student, work_changed(cell.title), *key, "work")
            elif (
                same_points
                and None not in (score, grade.auto_score, grade.manual_score)
                and score not in (grade.auto_score, grade.manual_score)
            ):
                reason = (
                    f"The automatic mark for {cell.title} went from {grade.auto_score:g} to "
                    f"{score:g} after it was overruled with {grade.manual_score:g}."
                )
                self.reviews.add(student, reason, *key, "work")


def _brief(record: Record) -> Brief:
    given = {cell_path(test.notebook, test.cell): test.score for test in record.tests}
    kept = {path: (mark, given.get(path, 0.0)) for path, mark in record.kept.items()}
    return Brief(
        record.status == "unreadable", kept, not all(r.fingerprint for r in record.runs.values())
    )


def _holds_work(stored: dict[CellKey, Stored], earlier: Record | None) -> bool:
    return bool(stored) and (
        bool(earlier and earlier.runs) or any(g.auto_score for g in stored.values())
    )


def _with_earlier_marks(record: Record, earlier: Record | None) -> Record:
    reason = "This resubmission was not marked. The gradebook still has the earlier marks."
    earlier = earlier or Record("graded")
    return replace(
        earlier,
        status=record.status,
        notes=[reason, *record.notes],
        review=[*record.review, reason],
        fingerprints=earlier.fingerprints | record.fingerprints,
    )
