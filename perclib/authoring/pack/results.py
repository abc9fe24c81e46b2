"""Runs on Gradescope: grade the one submission, and write results.json."""

import json
import os
import shutil
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from traitlets.config import Config

from perckit.checking.judging.verdict import Verdict
from perckit.checking.output.render import verdict_bundle
from perclib.authoring.build.products import notebook_bytes
from perclib.course.folder import TIMESTAMP_FILE, Course
from perclib.course.source_notebooks import read_source_notebooks
from perclib.gradebook.marks import Mark, StudentMarks
from perclib.gradebook.opening import class_marks, sync_assignment
from perclib.grading.grade import grade

STUDENT = "student"
NOBODY = 65534  # a user who owns no file
# Gradescope allows 600 by default. The rest is for starting up and recording, on half a core.
WALL_SECONDS = 480
NOT_YOURS = "The autograder failed, and that is not a judgement of your work. Tell your instructor."
KILLED = (
    "The autograder ran out of time or memory before it could give any mark. Look for a loop that "
    "never ends or a very large array, and hand in again. If you find none, tell your instructor."
)


def write_results(root: Path) -> None:
    """`root` is Gradescope's /autograder."""
    _write(root, {"score": 0, "output": KILLED})
    try:
        with _scratch_course(root) as (course, assignment):
            handed_in = course.path("submitted", STUDENT, assignment)
            # Gradescope keeps the time, so a timestamp.txt here is the student's own.
            untimed = shutil.ignore_patterns(TIMESTAMP_FILE)
            shutil.copytree(root / "submission", handed_in, symlinks=True, ignore=untimed)
            results = _results(_graded(course, assignment))
    except Exception:
        # Only instructors see what is printed, and a traceback may quote a hidden test.
        traceback.print_exc()
        results = {"score": 0, "output": NOT_YOURS}
    _write(root, results)


def prove_model_answers(root: Path) -> None:
    """Exit with an error unless the instructor's own notebooks earn every automatic mark here."""
    with _scratch_course(root) as (course, assignment):
        handed_in = course.path("submitted", STUDENT, assignment)
        handed_in.mkdir(parents=True)
        for source in read_source_notebooks(course, assignment):
            (handed_in / f"{source.id}.ipynb").write_bytes(notebook_bytes(source.solved))
        model = _graded(course, assignment)
        if course.key_store.is_dir():  # so that no student waits for the keys to be computed
            kept = root / "source" / "course" / course.key_store.relative_to(course.root)
            shutil.copytree(course.key_store, kept, dirs_exist_ok=True)
    automatic = [mark for mark in model.marks if not mark.written]
    lost = [_test(mark) for mark in automatic if (mark.score or 0) < mark.max_score]
    if lost or model.auto_score is None:
        causes = [f"{t['name']}: {t['score']:g} of {t['max_score']:g}. {t['output']}" for t in lost]
        sys.exit("\n".join(["The model answers lose marks in this image.", *causes, *model.notes]))
    print(f"The model answers earn all {sum(mark.max_score for mark in automatic):g} marks.")


@contextmanager
def _scratch_course(root: Path) -> Iterator[tuple[Course, str]]:
    with TemporaryDirectory() as scratch:
        course = Course(shutil.copytree(root / "source" / "course", Path(scratch) / "course"))
        settings = course.config
        # The instructor's database and class are not here, and Gradescope keeps the due dates.
        settings.CourseDirectory.db_url = f"sqlite:///{course.root / 'gradebook.db'}"
        settings.CourseDirectory.student_id_exclude = ""
        settings.Deadlines, settings.AssignLatePenalties = Config(), Config()
        settings.Limits.setdefault("wall_seconds", WALL_SECONDS)
        if os.geteuid() == 0:  # as on Gradescope, whose containers may lack Landlock
            settings.Sandbox.update(user=NOBODY, require_confinement=False)
        (assignment,) = course.assignments()
        yield course, assignment


def _graded(course: Course, assignment: str) -> StudentMarks:
    sync_assignment(course, assignment)
    grade(course, assignment, jobs=1)
    return next(marks for marks in class_marks(course, assignment) if marks.student == STUDENT)


def _write(root: Path, results: dict[str, Any]) -> None:
    results |= {"output_format": "text", "visibility": "visible", "stdout_visibility": "hidden"}
    (root / "results").mkdir(exist_ok=True)
    (root / "results" / "results.json").write_text(json.dumps(results, indent=1), "utf-8")


def _results(student: StudentMarks) -> dict[str, Any]:
    if student.auto_score is None:
        advice = "Save your notebook, check that it opens, and upload the .ipynb file."
        return {
            "score": 0,
            "output": "\n".join(["Nothing could be marked.", *student.for_student, advice]),
        }
    tests = [_test(mark) for mark in student.marks if not mark.written]
    written = ["Written answers are marked by a person."] * (len(tests) < len(student.marks))
    return {
        "score": round(sum(test["score"] for test in tests), 6),
        "output": "\n".join([*student.for_student, *written]),
        "tests": tests,
    }


def _test(mark: Mark) -> dict[str, Any]:
    passed = mark.verdict.status == "right" if mark.verdict else mark.score == mark.max_score
    return {
        "name": mark.name + " (optional)" * (mark.max_score == 0),
        "score": mark.score or 0,
        "max_score": mark.max_score,
        "status": "passed" if passed else "failed",
        "output": _told(mark.verdict) if mark.verdict else "",
        "output_format": "text",
        "visibility": "visible",
    }


def _told(verdict: Verdict) -> str:
    if verdict.by_asserts:
        return f"{verdict.message}\n{verdict.line or ''}  {verdict.source}".strip()
    return verdict_bundle(verdict)["text/plain"]


if __name__ == "__main__":
    (prove_model_answers if "--model-answers" in sys.argv else write_results)(Path(sys.argv[1]))
