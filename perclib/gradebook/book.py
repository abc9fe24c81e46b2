"""One assignment's gradebook: add facts to it, and ask it for the results."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import sqlalchemy as sql
from sqlalchemy.orm import Session

from perclib.course.folder import Course
from perclib.course.source_notebooks import SourceNotebook
from perclib.gradebook.attempts import from_folder, in_order
from perclib.gradebook.classlist import Enrolments, known_elsewhere
from perclib.gradebook.facts import Attempt, ClassList, Enrolment, Fact, Facts, RubricVersion, Run
from perclib.gradebook.marks import StudentMarks, by_work
from perclib.gradebook.nbgrader_tables import rows
from perclib.gradebook.nbgrader_tables.cell_rows import sync_notebooks
from perclib.gradebook.nbgrader_tables.edits import entered, run_in_tables
from perclib.gradebook.nbgrader_tables.student_rows import enter_students, listed_students
from perclib.gradebook.nbgrader_tables.writing import write_results
from perclib.gradebook.people import same_students
from perclib.gradebook.results import results
from perclib.gradebook.rules import Rules
from perclib.gradebook.slip_days import with_days_spent
from perclib.gradebook.store import FACT, append_facts, happening_now, read_facts
from perclib.gradebook.teams import teams
from perclib.gradebook.work import Work
from perclib.repair.submission import Submission, printable, read_submission

Students = Collection[str] | None  # None is the whole class
Folders = dict[str, tuple[str, str | None]]  # by student, the digest and the timestamp


class Gradebook:
    """`perclib.gradebook.opening` gives one. Others may write meanwhile, each in turn."""

    def __init__(self, course: Course, db: Session, assignment: str) -> None:
        self.course, self.db, self.assignment = course, db, assignment
        self.facts = Facts()
        self._is_changing = False
        self._version: object = None
        self.read_new_facts()

    @cached_property
    def rules(self) -> Rules:
        """As they were first needed, or since `forget_rules`."""
        rules = self.own_rules()
        if not rules.term.slip_days:
            return rules
        others = (Gradebook(self.course, self.db, name) for name in self.course.assignments())
        course = {
            each.assignment: (each.facts, each.own_rules())
            for each in others
            if each.assignment != self.assignment and each.facts.students(Attempt)
        }
        course[self.assignment] = self.facts, rules
        return with_days_spent(course, same_students(self.enrolments()))[self.assignment][1]

    def own_rules(self) -> Rules:
        """As if no slip day had been spent on another assignment."""
        enrolled, nbgrader = self.facts.enrolled, rows.set_in_nbgrader(self.db, self.assignment)
        return Rules.of(self.course, self.assignment, [*enrolled.values()], self.others(), nbgrader)

    def forget_rules(self) -> None:
        vars(self).pop("rules", None)

    def results(self, only: Students = None) -> list[StudentMarks]:
        return results(self.facts, self.rules, only)

    def work(self, student: str) -> Work:
        """The facts about what lies in this student's or group's folder."""
        return self._works([student])[student]

    def enrolments(self) -> Enrolments:
        """Those of the whole course."""
        found: dict[str, dict[str, Enrolment]] = {self.assignment: self.facts.latest(Enrolment)}
        which = FACT.c.kind == Enrolment.__name__, FACT.c.assignment != self.assignment
        for assignment, entry in read_facts(self.db, *which):
            assert isinstance(entry.fact, Enrolment)
            found.setdefault(assignment, {})[entry.student] = entry.fact
        return dict(sorted(found.items()))

    def others(self) -> list[Enrolment]:
        """The students of the course who are not enrolled in this assignment."""
        known = self.enrolments(), listed_students(self.db), self.facts.students(Attempt)
        return known_elsewhere(self.assignment, *known)

    def add(self, *facts: Fact) -> None:
        """In the `changing` that is under way, or else in a transaction of their own."""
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
            self._take_in_edits(students)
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
            self._take_in_runs(only)

    def take_in_tables(self) -> None:
        """Like `catch_up`, but it spends time only on those whose rows somebody has changed."""
        version = rows.data_version(self.db)
        if version is not None and version == self._version:
            return
        self.read_new_facts()
        grades, comments = (
            rows.cell_rows(self.db, table, self.assignment, None, edited=True)
            for table in (rows.GRADE, rows.COMMENT)
        )
        if graded := _graded_by_nbgrader(grades):
            self.catch_up(graded)
        if edited := {row.student for row in (*grades, *comments)} - graded:
            with self.changing(edited):
                pass
        if self.rules.nbgrader != rows.set_in_nbgrader(self.db, self.assignment):
            self.forget_rules()
        self._version = version

    def follow_source(self, notebooks: Sequence[SourceNotebook], only: Students = None) -> None:
        """Leave nbgrader's notebooks and cells as its generate_assignment would."""
        course_id = self.course.directory.course_id or "default_course"
        with self.changing(only):
            self._take_in_edits(None)  # before any row goes
            sync_notebooks(self.db, course_id, self.assignment, notebooks)

    def unflag(self, student: str) -> None:
        """Take off the formgrader's flag."""
        with self.changing([student]):
            rows.unflag(self.db, self.assignment, student)
            self.forget_rules()

    def read_new_facts(self) -> None:
        last = [entry.fact for entry in self.facts.entries[-1:]]
        which = FACT.c.assignment == self.assignment, FACT.c.id >= (last[0].id if last else 0)
        new = [entry for _, entry in read_facts(self.db, *which)]
        if last and not (new and vars(new.pop(0).fact) == vars(last[0])):  # a restored backup
            self.facts = Facts()
            self.forget_rules()
            return self.read_new_facts()
        self.facts.extend(new)
        if any(entry.kind is Enrolment for entry in new):
            self.forget_rules()

    def write_tables(self, students: Students) -> None:
        """Copy the results into nbgrader's tables. The caller commits."""
        graded = self.facts.students(Run)
        if works := self._works(graded if students is None else graded & set(students)):
            marks = by_work(self.results(students))
            write_results(self.db, self.assignment, self.rules.cells, works, marks)

    def _append(self, facts: Sequence[Fact]) -> None:
        if facts:
            append_facts(self.db, self.assignment, happening_now(facts))
            listed = (f for f in facts if isinstance(f, Enrolment) and f.state == "listed")
            enter_students(self.db, listed)
            self.read_new_facts()

    def _works(self, students: Collection[str]) -> dict[str, Work]:
        authors = {team.work: team.ids for team in teams(self.facts, students)}
        return {each: Work(self.facts, each, authors.get(each, ())) for each in students}

    def in_folders(self, only: Students) -> Folders:
        """What submitted/ holds. Reading it takes too long to do under a lock."""
        top, found = self.course.path("submitted"), {}
        for name in [folder.name for folder in top.glob("[!.]*")] if only is None else only:
            if name == printable(name) and os.path.lexists(top / name / self.assignment):
                work = read_submission(self.course, self.assignment, name)
                found[name] = work.digest, work.stamp.decode("utf-8-sig", "replace").strip() or None
        return found

    def take_in_folders(self, found: Folders, graded: Collection[str] = ()) -> None:
        """Those whom nbgrader has `graded` have handed in, even if their folder has gone."""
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

    def _take_in_edits(self, students: Students) -> None:
        grades, comments = (
            by_student(rows.cell_rows(self.db, table, self.assignment, students, edited=True))
            for table in (rows.GRADE, rows.COMMENT)
        )
        for student, work in self._works(grades.keys() | comments.keys()).items():
            if work.run:
                edited = grades[student], comments[student]
                self._append(list(entered(self.facts, self.rules, work, *edited)))
                for table, own in zip((rows.GRADE, rows.COMMENT), edited, strict=True):
                    # An automatic mark that has changed is still to be taken in, as a run.
                    unrun = [
                        {**r._mapping, "auto_score": r._mapping.get("was_auto_score")} for r in own
                    ]
                    rows.remember(self.db, table, unrun)

    def _take_in_runs(self, only: Students) -> None:
        """Those of plain nbgrader."""
        edited = rows.cell_rows(self.db, rows.GRADE, self.assignment, only, edited=True)
        if not (students := _graded_by_nbgrader(edited)):
            return
        self.take_in_folders({}, graded=students)
        grades = by_student(rows.cell_rows(self.db, rows.GRADE, self.assignment, students))
        runs = (
            run_in_tables(self.course, self.assignment, self.rules, work, grades[student])
            for student, work in sorted(self._works(students).items())
        )
        self._append([run for run in runs if run])
        self._take_in_edits(students)


def _graded_by_nbgrader(edited: Iterable[Any]) -> set[str]:
    return {r.student for r in edited if r.auto_score != r.was_auto_score or not r.was_id}


def by_student(found: Iterable[Any]) -> dict[str, list[Any]]:
    grouped = defaultdict(list)
    for row in found:
        grouped[row.student].append(row)
    return grouped
