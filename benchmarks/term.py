"""A simulated class goes through every lesson. Checks its totals, and times their export."""

import argparse
import json
import math
import os
import shutil
import sqlite3
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import combinations
from pathlib import Path
from random import Random
from typing import Any
from unittest.mock import patch

from large_class import graded_samples
from measuring import measure

from perclib.course.folder import Course, template
from perclib.gradebook.facts import Enrolment, Fact
from perclib.gradebook.opening import for_writing, open_gradebook, sync_assignment
from perclib.grading.grade import grade
from perclib.grading.job import Job, Outcome
from perclib.grading.running.pool import run_jobs
from perclib.lms.collect.command import collect
from perclib.lms.export.term import export
from perclib.terminal import say, show_table

LESSONS = Course(template()).assignments()
DUE = {name: datetime(2020, 1, 10, 17) + timedelta(weeks=n) for n, name in enumerate(LESSONS)}
WEIGHTS = {name: 1 + n % 3 for n, name in enumerate(LESSONS)}
SLIP_DAYS, EXCUSED = 2, ("s0003", LESSONS[1])
SETTINGS = f"""
c.Deadlines.timezone = "UTC"
c.Deadlines.due = { {name: str(due) for name, due in DUE.items()} }
c.AssignLatePenalties.plugin_class = "perclib.grading.deadlines.DailyPenalty"
c.Term.weights = {WEIGHTS}
c.Term.slip_days = {SLIP_DAYS}
c.Term.drop_lowest = 1
"""
GRADES = """SELECT grade.id, student_id, auto_score, max_score FROM grade
JOIN grade_cells ON grade_cells.id = cell_id
JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
JOIN assignment ON assignment.id = submitted_assignment.assignment_id WHERE assignment.name = ?"""


@dataclass
class HandIn:
    sample: str  # whose notebook it is a copy of
    hours_late: float
    by_hand: float = 0.0


Week = dict[str, HandIn]  # each student's latest


def grades(course: Course, lesson: str) -> list[tuple[str, str, float | None, float]]:
    with closing(sqlite3.connect(course.root / "gradebook.db")) as db:
        return db.execute(GRADES, [lesson]).fetchall()


def run_each_once(jobs: Iterable[Job], *arguments: Any, **options: Any) -> Iterator[Outcome]:
    """The class copies ten notebooks a lesson. Running every copy would only add an hour."""
    copies = defaultdict(list)
    for job in jobs:
        copies[*(cell.source for cell in job.notebook.cells)].append(job)
    by_id = {same[0].id: same for same in copies.values()}
    for outcome in run_jobs((same[0] for same in by_id.values()), *arguments, **options):
        yield from (replace(outcome, id=job.id) for job in by_id[outcome.id])


def one_week(samples: Course, course: Course, lesson: str, students: list[str]) -> Week:
    """One in 20 hands in nothing, one in 8 is late, and one in 20 hands in again."""
    chance, week = Random(lesson), Week()
    pool = sorted({student for _, student, _, _ in grades(samples, lesson)})
    (source,) = course.notebooks(lesson)
    sound = source.read_text()
    if lesson == LESSONS[0]:
        source.write_text(sound.replace('grade(\\"predict\\")', "assert False"))
    for share in (0.95, 0.05):
        with zipfile.ZipFile(download := course.root.parent / "download.zip", "w") as archive:
            for student in chance.sample(students, math.ceil(share * len(students))):
                hours = (
                    chance.uniform(0, 90) if chance.random() < 1 / 8 else chance.uniform(-48, -1)
                )
                hours = max(hours, week[student].hours_late + 1) if student in week else hours
                week[student] = work = HandIn(chance.choice(pool), round(hours, 1))
                time = DUE[lesson] + timedelta(hours=work.hours_late)
                name = f"Lesson_{student}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{source.name}"
                archive.write(samples.path("submitted", work.sample, lesson, source.name), name)
        collect(course, lesson, download, course.root.parent / "roster.csv")
        grade(course, lesson)
    if source.read_text() != sound:
        before = grades(course, lesson)
        source.write_text(sound)
        grade(course, lesson)
        if grades(course, lesson) == before:
            raise SystemExit("Mending the test changed no mark.")

    with closing(sqlite3.connect(course.root / "gradebook.db")) as db, db:  # as the formgrader does
        for row, student, auto, points in grades(course, lesson):
            mark = None if auto is not None else chance.choice([0, 0.5, 1, 1]) * points
            week[student].by_hand += mark or 0
            marked = "UPDATE grade SET manual_score = ?, needs_manual_grade = 0 WHERE id = ?"
            db.execute(marked, [mark, row])
    return week


def expected_totals(samples: Course, weeks: dict[str, Week], students: list[str]) -> list[float]:
    """From the samples' automatic marks and the manual's rules, with no code of the gradebook."""
    rows, totals = {lesson: grades(samples, lesson) for lesson in LESSONS}, []
    for student in students:
        shares, slip_days = {}, SLIP_DAYS
        for lesson in (each for each in LESSONS if (student, each) != EXCUSED):
            shares[lesson] = 0.0
            if work := weeks[lesson].get(student):
                cells = [(auto or 0, most) for _, s, auto, most in rows[lesson] if s == work.sample]
                days = max(0, math.ceil(work.hours_late / 24))
                days, slip_days = max(0, days - slip_days), max(0, slip_days - days)
                earned = (sum(auto for auto, _ in cells) + work.by_hand) * (1 - days / 10)
                shares[lesson] = earned / sum(most for _, most in cells)
        totals.append(
            max(
                100 * sum(shares[k] * WEIGHTS[k] for k in kept) / sum(WEIGHTS[k] for k in kept)
                for kept in combinations(shares, len(shares) - 1)
            )
        )
    return totals


def whole_term(scratch: Path, size: int) -> Course:
    samples = graded_samples(scratch / "samples", LESSONS, 10)
    shutil.rmtree(scratch / "term", ignore_errors=True)
    course, students = (
        without_students(samples, scratch / "term"),
        [f"s{n:04}" for n in range(size)],
    )
    with (course.root / "nbgrader_config.py").open("a") as settings:
        settings.write(SETTINGS)
    (scratch / "roster.csv").write_text("\n".join(["username", *students]))
    excuse = f"student,assignment,points\n{','.join(EXCUSED)},excused"
    (course.root / "adjustments.csv").write_text(excuse)
    with patch("perclib.grading.grade.run_jobs", run_each_once):
        weeks = {lesson: one_week(samples, course, lesson, students) for lesson in LESSONS}
    export(course, "json", scratch / "term.json")
    found = json.loads((scratch / "term.json").read_bytes())
    for each, total in zip(found, expected_totals(samples, weeks, students), strict=True):
        if each["held_back"] or abs(each["total"] - total) > 1e-4:
            raise SystemExit(f"Expected a total of {total}, and got {each}")
    say(f"All {size} totals agree with the independent calculation.")
    return course


def without_students(course: Course, folder: Path) -> Course:
    theirs = ("submitted", "collected", "autograded", "gradebook.db", "backups")
    return Course(shutil.copytree(course.root, folder, ignore=shutil.ignore_patterns(*theirs)))


def multiplied(original: Course, folder: Path, times: int) -> Course:
    """Each student's facts and files, so many times over."""
    course = without_students(original, folder)
    for lesson in LESSONS:
        with for_writing(original, lesson) as gradebook:
            facts = gradebook.facts.all
        copies: list[Fact] = [fact for fact in facts if not fact.student]
        for suffix in ("", *(f"-{number}" for number in range(1, times))):
            for fact in (replace(f, student=f.student + suffix) for f in facts if f.student):
                if isinstance(fact, Enrolment):
                    fact.name, fact.ids = "", {"login": fact.student}
                copies.append(fact)
            for work in original.path("submitted").glob(f"*/{lesson}"):
                copy = course.path("submitted", work.parent.name + suffix, lesson)
                shutil.copytree(work, copy, copy_function=os.link)
        with open_gradebook(course, lesson) as gradebook:
            gradebook.add(*copies)
        sync_assignment(course, lesson)
    return course


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--students", type=int, default=600, help="in the class whose totals are checked"
    )
    parser.add_argument("--timed", type=int, nargs="*", default=[600, 6000], help="class sizes")
    parser.add_argument("--keep", type=Path, help="a folder in which the graded term is kept")
    options, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        (scratch := options.keep or Path(folder)).mkdir(exist_ok=True)
        is_there = (scratch / "term.json").exists()
        course = Course(scratch / "term") if is_there else whole_term(scratch, options.students)
        for size in options.timed:
            large = multiplied(course, Path(folder, str(size)), size // options.students)
            costs = [measure(large.root, "perclib", command) for command in ("export", "report")]
            peak = max(cost.megabytes for cost in costs)
            rows.append((size, *(f"{cost.seconds:.1f} s" for cost in costs), f"{peak:.0f} MB"))
    show_table(("students", "perclib export", "perclib report", "peak"), rows)


if __name__ == "__main__":
    main()
