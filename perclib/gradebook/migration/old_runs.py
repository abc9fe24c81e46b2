"""One student's gradings under format 1 or 2, as runs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from perclib.course.regions import CellJson, flags, is_written, joined, read_cells
from perclib.gradebook.book import Gradebook
from perclib.gradebook.cells import cell_path
from perclib.gradebook.facts import Answer, NotebookResult, Run
from perclib.gradebook.migration.old_stores import Record
from perclib.gradebook.nbgrader_tables.edits import run_in_tables
from perclib.repair.submission import fingerprint, read_submission

EARLIER_MARKS = "This resubmission was not marked. The gradebook still has the earlier marks."
# The gradebook now finds these for itself.
NOT_THE_GRADERS = (EARLIER_MARKS, "timestamp.txt holds no time", "The work for ")


def latest_runs(book: Gradebook, grades: Sequence[Any], record: Record | None) -> list[Run]:
    """The run whose marks are in nbgrader's `grades`, then any of an unreadable resubmission."""
    course, assignment, student = book.course, book.assignment, grades[0].student
    if not (run := run_in_tables(book.rules, book.work(student), grades)):
        return []
    if not record:
        return [run]

    now = read_submission(course, assignment, student)
    graded = record.fingerprints.get("submission", "")
    if course.path("submitted", student, assignment).exists():
        is_same = graded == fingerprint(now.files, now.stamp, sorted(now.refused.items()))
        run.work = now.digest if is_same else graded
    if _tests_differ(book, student, record):
        run.tests = ""
    review = [text for text in record.review if not text.startswith(NOT_THE_GRADERS)]
    notes = [text for text in record.notes if text not in record.review]
    unread = {path: Answer(run.work) for path in run.answers}
    if EARLIER_MARKS in record.review:
        zeros = {path: (0.0, points) for path, (_, points) in run.scores.items()}
        unreadable = replace(run, notebooks={}, answers=unread, scores=zeros, review=review)
        return [replace(run, work="earlier", results=record.tests), unreadable]

    run.notebooks = {name: NotebookResult() for name in record.runs}
    run.answers |= {p: each for p, each in unread.items() if p.split("/")[0] not in record.runs}
    for test in record.tests:
        if (path := cell_path(test.notebook, test.cell)) in run.scores:
            run.scores[path] = run.scores[path][0], test.max_score
    return [replace(run, results=record.tests, notes=notes, review=review)]


def with_earlier_runs(run: Run, history: Sequence[Any], never_lower: bool) -> Iterator[Run]:
    """A run for each different set of automatic marks in the old `history`, and `run` last."""
    states: list[Any] = []
    for row in history:
        if not states or _graded(row) != _graded(states[-1]):
            states.append(row)
    for row in states[:-1]:
        submission, scores = _graded(row)
        is_same = submission == _graded(states[-1])[0]
        # The old release lowered that mark before the setting was made, and it stays lowered.
        if is_same and never_lower and any(scores[p] > run.scores.get(p, (0, 0)) for p in scores):
            continue
        yield Run(
            student=run.student,
            at=row.at,
            work=run.work if is_same else submission,
            tests="",
            notebooks={path.split("/")[0]: NotebookResult() for path in row.marks["cells"]},
            answers=run.answers if is_same else dict.fromkeys(run.answers, Answer(submission)),
            scores=scores,
            versions=row.marks["basis"]["tests"],
        )
    for row in states[-1:]:
        run = replace(run, at=row.at, versions=row.marks["basis"]["tests"])
    yield run


def _graded(row: Any) -> tuple[str, dict[str, tuple[float, float]]]:
    cells = row.marks["cells"].items()
    scores = {path: (auto, points) for path, (auto, _, _, points) in cells if auto is not None}
    return row.marks["basis"]["submission"], scores


def _tests_differ(book: Gradebook, student: str, record: Record) -> bool:
    """The old digests cannot be worked out again, but a graded notebook holds the tests it ran."""
    for name in record.runs.keys() & book.rules.sources.keys():
        with suppress(OSError, ValueError, KeyError):
            file = book.course.path("autograded", student, book.assignment, f"{name}.ipynb")
            if _tests(read_cells(file)) != _tests(book.rules.sources[name]):
                return True
    return False


def _tests(cells: Sequence[CellJson]) -> dict[str, tuple[float, list[str]]]:
    """Each test's points and lines, less comments and the call of the grader that a build adds."""
    added = ("#", "from perclib.exercises import grade", "grade(")
    return {
        flags(cell)["grade_id"]: (
            float(flags(cell).get("points", 0)),
            [s for s in joined(cell["source"]).splitlines() if s and not s.startswith(added)],
        )
        for cell in cells
        if flags(cell).get("grade") and not is_written(cell)
    }
