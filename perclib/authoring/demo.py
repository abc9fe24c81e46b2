"""`perclib demo`: a new course, with one lesson built and a simulated class graded on it."""

import re
from pathlib import Path
from textwrap import shorten

import nbformat

from perckit.checking.judging.verdict import Verdict
from perclib.authoring.build.command import build
from perclib.authoring.init import init
from perclib.authoring.simulated import hand_in
from perclib.course.folder import Course
from perclib.gradebook.opening import class_marks
from perclib.grading.grade import grade
from perclib.report.command import report
from perclib.terminal import say, show_table

ASSIGNMENT = "01-perceptron"
CLASS_SIZE = 24


def demo(folder: Path) -> None:
    course = init(folder)
    build(course, ASSIGNMENT)
    say(f"A simulated class of {CLASS_SIZE} hands in {ASSIGNMENT}.")
    students = hand_in(course, ASSIGNMENT, CLASS_SIZE)
    _have_accidents(course, *students[-3:])
    grade(course, ASSIGNMENT, trust=True)  # the simulated class runs only our own code
    page = report(course, ASSIGNMENT)

    rows = []
    for student in class_marks(course, ASSIGNMENT):
        out_of = sum(mark.max_score for mark in student.marks if not mark.written)
        marks = "" if student.auto_score is None else f"{student.auto_score:g} / {out_of:g}"
        verdicts = (mark.verdict for mark in student.marks if mark.verdict)
        mistakes = [_in_words(verdict) for verdict in verdicts if verdict.status == "wrong"]
        rows.append((student.student, student.status, marks, "\n".join(mistakes)))
    show_table(("student", "status", "automatic marks", "mistakes"), rows)
    feedback = next(course.path("feedback", students[1], ASSIGNMENT).glob("*.html"))
    say(f"To mark the written answers, run `perclib mark {ASSIGNMENT}` in {folder}.")
    say(f"One student's feedback: {feedback}\nOpen the class report:  {page}")


def _in_words(verdict: Verdict) -> str:
    """The exercise, and the start of what its student is told."""
    finding = "" if verdict.mistake else verdict.finding
    told = finding or verdict.message or f"passes {verdict.passed} of {verdict.total} cases"
    return f"{verdict.name}: {shorten(told.replace('`', ''), 90, placeholder=' …')}"


def _have_accidents(course: Course, inventive: str, careless: str, unlucky: str) -> None:
    """A mistake that has no name, a renamed file with no metadata, and an upload cut short."""
    (source,) = course.notebooks(ASSIGNMENT)
    paths = {
        s: course.path("submitted", s, ASSIGNMENT, source.name)
        for s in (inventive, careless, unlucky)
    }

    work = course.read(paths[inventive])
    for cell in work.cells:
        if re.search(r"^def weighted_sum\b", cell.source, re.MULTILINE):
            cell.source = "def weighted_sum(X, w, b):\n    return np.abs(X @ w) + b"
    nbformat.write(work, paths[inventive])

    work = course.read(paths[careless])
    for cell in work.cells:
        cell.metadata = {}
    nbformat.write(work, paths[careless].with_stem(f"{source.stem} (1)"))
    paths[careless].unlink()

    paths[unlucky].write_bytes(paths[unlucky].read_bytes()[:2000])
