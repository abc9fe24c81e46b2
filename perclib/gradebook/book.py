"""One assignment's gradebook: add facts to it, and ask it for the results."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

import sqlalchemy as sql
from sqlalchemy.orm import Session

from perclib.course.folder import Course
from perclib.course.source_notebooks import SourceNotebook
from perclib.gradebook.attempts import from_folder, in_order
from perclib.gradebook.classlist import Enrolments, Everyone
from perclib.gradebook.facts import Attempt, ClassList, Enrolment, Fact, Facts, RubricVersion, Run
from perclib.gradebook.marks import StudentMarks, by_work
from perclib.gradebook.nbgrader_tables import rows
from perclib.gradebook.nbgrader_tables.cell_rows import sync_notebooks
from perclib.gradebook.nbgrader_tables.edits import entered, run_in_tables
from perclib.gradebook.nbgrader_tables.rows import Students
from perclib.gradebook.nbgrader_tables.student_rows import enter_students, listed_students
from perclib.gradebook.nbgrader_tables.writing import write_results
from perclib.gradebook.results import Results, results
from perclib.gradebook.rules import Rules
from perclib.gradebook.slip_days import carry_slip_days
from perclib.gradebook.store import FACT, append_facts, now, read_facts
from perclib.gradebook.teams import teams
from perclib.gradebook.work import WorkFacts
from perclib.repair.submission import Submission, printable, read_submission

Folders = dict[str, tuple[str, str | None]]  # by student, the digest and the timestamp


class Gradebook:
    """One assignment's facts in the database. Other processes may write too, each in turn."""

    def __init__(self, course: Course, db: Session, assignment: str) -> None:
        self.course, self.db, self.assignment = course, db, assignment
        self.facts = Facts()
        self._is_changing = False
        self._version: object = None
        self.read_new_facts()

    @cached_property
    def rules(self) -> Rules:
        """The instructor's files as they stood when first needed, or after `forget_rules`."""
        own = self.by_itself(everyone := self.everyone())
        if own.rules.term.slip_days:
            books = (book for book in self.other_assignments() if book.facts.students(Attempt))
            carry_slip_days([own, *(book.by_itself(everyone) for book in books)], everyone)
        return own.rules

    def by_itself(self, everyone: Everyone) -> Results:
        """The results as if no slip day had been spent on another assignment."""
        enrolled, name = [*self.facts.enrolled.values()], self.assignment
        others = everyone.outside(name, self.facts.students(Attempt))
        rules = Rules(self.course, name, enrolled, others, rows.set_in_nbgrader(self.db, name))
        return Results(self.facts, rules)

    def other_assignments(self) -> list["Gradebook"]:
        names = (name for name in self.course.assignments() if name != self.assignment)
        return [Gradebook(self.course, self.db, name) for name in names]

    def forget_rules(self) -> None:
        vars(self).pop("rules", None)

    def results(self, only: Students = None) -> list[StudentMarks]:
        return results(self.facts, self.rules, only)

    def work(self, student: str) -> WorkFacts:
        """The facts about what lies in this student's or group's folder."""
        return self._works([student])[student]

    def enrolments(self) -> Enrolments:
        """The latest enrolment of each student, in each assignment of the course."""
        found: dict[str, dict[str, Enrolment]] = {self.assignment: self.facts.latest(Enrolment)}
        which = FACT.c.kind == Enrolment.__name__, FACT.c.assignment != self.assignment
        for assignment, entry in read_facts(self.db, *which):
            assert isinstance(entry.fact, Enrolment)
            found.setdefault(assignment, {})[entry.student] = entry.fact
        return dict(sorted(found.items()))

    def everyone(self) -> Everyone:
        return Everyone(self.enrolments(), listed_students(self.db))

    def others(self) -> list[Enrolment]:
        """The students of the course who are not enrolled in this assignment."""
        return self.everyone().outside(self.assignment, self.facts.students(Attempt))

    def add(self, *facts: Fact) -> None:
        """Store facts, in the `changing` that is under way or else in a transaction of its own."""
        for_all = any(isinstance(f, Enrolment | ClassList | RubricVersion) for f in facts)
        with self.changing(None if for_all else {fact.student for fact in facts}):
            self._append(facts)

    @contextmanager
    def changing(self, students: Students = None, *, rewrite: bool = True) -> Iterator[None]:
        """One transaction about these students, during which nobody else writes.

        It begins by taking in what others have done, and ends by writing nbgrader's tables.
        Without `rewrite`, it writes them only if it has added a fact.
        """
        if self._is_changing:
            yield
            return
        self._is_changing, before = True, list(self.facts.entries)
        try:
            self.db.execute(sql.delete(FACT).where(sql.false()))  # takes the lock
            self.read_new_facts()
            students = students and {
                *students,
                *(each for team in teams(self.facts, students) for each in team.ids),
            }
            self._take_in_rows(students)
            yield
            if rewrite or len(self.facts.entries) != len(before):
                self.write_tables(students)
            self.db.commit()
        except BaseException:
            self.facts = Facts(before)
            raise
        finally:
            self._is_changing = False
            self.db.rollback()

    def catch_up(self, only: Students = None, *, rewrite: bool = True) -> None:
        """Take in what has happened without us: in submitted/, in the formgrader, in nbgrader."""
        found = self.in_folders(only)
        with self.changing(only, rewrite=rewrite):
            self.take_in_folders(found)

    def take_in_tables(self) -> None:
        """Like `catch_up`, but it spends time only on those whose rows somebody has changed."""
        version = rows.data_version(self.db)
        if version is not None and version == self._version:
            return
        self.read_new_facts()
        grades, comments = self._edited_rows(None)
        if students := grades.keys() | comments.keys():
            with self.changing(students):
                pass
        if self.rules.nbgrader != rows.set_in_nbgrader(self.db, self.assignment):
            self.forget_rules()
        self._version = version

    def follow_source(self, notebooks: Sequence[SourceNotebook], only: Students = None) -> None:
        """Leave nbgrader's notebooks and cells as its generate_assignment would."""
        course_id = self.course.directory.course_id or "default_course"
        with self.changing(only):
            self._take_in_edits(*self._edited_rows(None))  # before any row goes
            sync_notebooks(self.db, course_id, self.assignment, notebooks)

    def unflag(self, student: str) -> None:
        """Take off the formgrader's flag."""
        with self.changing([student]):
            rows.unflag(self.db, self.assignment, student)
            self.forget_rules()

    def read_new_facts(self) -> None:
        """Read those that anybody has stored since the last call."""
        last = [entry.fact for entry in self.facts.entries[-1:]]
        which = FACT.c.assignment == self.assignment, FACT.c.id >= (last[0].id if last else 0)
        new = [entry for _, entry in read_facts(self.db, *which)]
        if last and not (new and vars(new.pop(0).fact) == vars(last[0])):  # a restored backup
            self.facts = Facts()
            self.forget_rules()
            return self.read_new_facts()
        self.facts.extend(new)
        # The rules hold who is in the class, which a stranger's work changes too.
        strangers = (e for e in new if e.kind is Attempt and e.student not in self.facts.enrolled)
        if any(entry.kind is Enrolment for entry in new) or any(strangers):
            self.forget_rules()

    def write_tables(self, students: Students) -> None:
        """Copy the results into nbgrader's tables. The caller commits."""
        graded = self.facts.students(Run)
        if works := self._works(graded if students is None else graded & set(students)):
            marks = by_work(self.results(students))
            write_results(self.db, self.rules, works, marks)

    def _append(self, facts: Sequence[Fact]) -> None:
        if facts:
            append_facts(self.db, self.assignment, [replace(fact, at=now()) for fact in facts])
            listed = (f for f in facts if isinstance(f, Enrolment) and f.state == "listed")
            enter_students(self.db, listed)
            self.read_new_facts()

    def _works(self, students: Collection[str]) -> dict[str, WorkFacts]:
        authors = {team.work: team.ids for team in teams(self.facts, students)}
        return {each: WorkFacts(self.facts, each, authors.get(each, ())) for each in students}

    def in_folders(self, only: Students) -> Folders:
        """Read what submitted/ holds. For a class, that takes too long to do under a lock."""
        top, found = self.course.path("submitted"), {}
        for name in [folder.name for folder in top.glob("[!.]*")] if only is None else only:
            if name == printable(name) and os.path.lexists(top / name / self.assignment):
                work = read_submission(self.course, self.assignment, name)
                found[name] = work.digest, work.stamp.decode("utf-8-sig", "replace").strip() or None
        return found

    def take_in_folders(self, found: Folders, graded: Collection[str] = ()) -> None:
        """Store new work as attempts. Whom nbgrader has `graded` has one, even with no folder."""
        if bare := set(graded) - found.keys() - self.facts.latest(Attempt).keys():
            query = rows.submitted_notebooks(self.assignment, bare)
            stamps = self.db.execute(query.add_columns(rows.SUBMISSION.c.timestamp))
            times = {row.student: row.timestamp and f"{row.timestamp} UTC" for row in stamps}
            found = found | {student: (Submission().digest, times[student]) for student in bare}
        new = (
            from_folder(student, in_order(self.facts.of(Attempt, student)), *folder)
            for student, folder in sorted(found.items())
        )
        self._append([attempt for attempt in new if attempt])

    def _edited_rows(self, students: Students) -> list[rows.RowsByStudent]:
        """The grades, and the comments, that differ from what we last wrote into them."""
        return [
            rows.cell_rows(self.db, table, self.assignment, students, edited=True)
            for table in (rows.GRADE, rows.COMMENT)
        ]

    def _take_in_rows(self, students: Students) -> None:
        """Store what was entered in the formgrader, and what plain nbgrader has graded."""
        grades, comments = self._edited_rows(students)
        self._take_in_edits(grades, comments)  # first, as they are about the work graded before
        regraded = {
            student
            for student, own in grades.items()
            if any(row.auto_score != row.was_auto_score or not row.was_id for row in own)
        }
        if regraded:
            self.take_in_folders(self.in_folders(regraded), graded=regraded)
            grades = rows.cell_rows(self.db, rows.GRADE, self.assignment, regraded)
            works = sorted(self._works(regraded).items())
            runs = (run_in_tables(self.rules, work, grades[student]) for student, work in works)
            self._append([run for run in runs if run])
            self._take_in_edits(*self._edited_rows(regraded))

    def _take_in_edits(self, grades: rows.RowsByStudent, comments: rows.RowsByStudent) -> None:
        for student, work in self._works(grades.keys() | comments.keys()).items():
            if work.run:
                own = grades[student], comments[student]
                self._append(list(entered(self.facts, self.rules, work, *own)))
                # An automatic mark that has changed is still to be taken in, as a run.
                unrun = [{**row._mapping, "auto_score": row.was_auto_score} for row in own[0]]
                rows.remember(self.db, rows.GRADE, unrun)
                rows.remember(self.db, rows.COMMENT, [row._mapping for row in own[1]])
