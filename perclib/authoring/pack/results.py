"""Runs on Gradescope: grade the one submission, and write results.json."""

import json
import shutil
import sys
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from perckit.checking.render import verdict_bundle
from perclib.folder import Course
from perclib.gradebook.database import sync_assignment
from perclib.gradebook.marks import Mark, StudentMarks, class_marks
from perclib.grading.grade import grade

STUDENT = "student"
NOT_YOURS = "The autograder failed, and that is not a judgement of your work. Tell your instructor."


def write_results(root: Path) -> None:
    """`root` is Gradescope's /autograder."""
    try:
        results = _results(_grade(root))
    except Exception:
        # Only instructors see what is printed, and a traceback may quote a hidden test.
        traceback.print_exc()
        results = {"score": 0, "output": NOT_YOURS}
    results |= {"output_format": "text", "visibility": "visible", "stdout_visibility": "hidden"}
    (root / "results").mkdir(exist_ok=True)
    (root / "results" / "results.json").write_text(json.dumps(results, indent=1), "utf-8")


def _grade(root: Path) -> StudentMarks:
    with TemporaryDirectory() as scratch:
        course = Course(shutil.copytree(root / "source" / "course", Path(scratch) / "course"))
        # Whatever database the instructor's own machine uses is not here.
        course.config.CourseDirectory.db_url = f"sqlite:///{course.root / 'gradebook.db'}"
        (assignment,) = course.assignments()
        handed_in = course.path("submitted", STUDENT, assignment)
        # Gradescope keeps the time, so a timestamp.txt here is the student's own.
        untimed = shutil.ignore_patterns("timestamp.txt")
        shutil.copytree(root / "submission", handed_in, symlinks=True, ignore=untimed)
        sync_assignment(course, assignment)
        grade(course, assignment, jobs=1)
        return next(marks for marks in class_marks(course, assignment) if marks.student == STUDENT)


def _results(student: StudentMarks) -> dict[str, Any]:
    if student.auto_score is None:
        advice = (
            "Save your notebook in JupyterLab, check that it opens, and upload the .ipynb file."
        )
        return {
            "score": 0,
            "output": "\n".join(["Nothing could be marked.", *student.notes, advice]),
        }
    tests = [_test(mark) for mark in student.marks if not mark.written]
    written = ["Written answers are marked by a person."] * (len(tests) < len(student.marks))
    return {
        "score": sum(test["score"] for test in tests),
        "output": "\n".join([*student.notes, *written]),
        "tests": tests,
    }


def _test(mark: Mark) -> dict[str, Any]:
    passed = mark.verdict.status == "right" if mark.verdict else mark.score == mark.max_score
    return {
        "name": mark.name + " (optional)" * (mark.max_score == 0),
        "score": mark.score or 0,
        "max_score": mark.max_score,
        "status": "passed" if passed else "failed",
        "output": verdict_bundle(mark.verdict)["text/plain"] if mark.verdict else "",
        "output_format": "text",
        "visibility": "visible",
    }


if __name__ == "__main__":
    write_results(Path(sys.argv[1]))
