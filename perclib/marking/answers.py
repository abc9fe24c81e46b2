"""The class's answers, read from autograded/ and read again whenever a grader replaces them."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from perclib.course.folder import Course
from perclib.course.regions import CellJson, Regions, flags, read_cells
from perclib.errors import CourseError
from perclib.gradebook.records import RECORD_FILE, TestResult, read_record
from perclib.marking.order import LONGEST_COMPARED
from perclib.marking.questions import Question

Content = TypeVar("Content")
PICTURE = re.compile(r"!\[|<img", re.IGNORECASE)


class Answer(NamedTuple):
    text: str = ""
    work: str = ""  # a digest of what the student wrote
    identity: str = ""  # equal for answers that may be marked as one; empty if there is no telling


class Answers:
    """Only the texts are kept, since the notebooks of a class fill hundreds of megabytes."""

    def __init__(
        self,
        course: Course,
        assignment: str,
        questions: Sequence[Question],
        sources: dict[str, list[CellJson]],
    ) -> None:
        self._course, self._assignment, self._questions = course, assignment, questions
        regions = Regions(course.config)
        self._given = {
            name: {text.strip() for c in cells for text in (regions.public(c), c["source"])}
            for name, cells in sources.items()
        }
        folder = course.path("autograded")
        self._answers = _Files(folder, assignment, self._read_answers)
        self._results = _Files(folder, assignment, self._read_results)

    def of(self, student: str, question: Question) -> Answer:
        found = self._answers.get(student, f"{question.place.notebook}.ipynb")
        return found[question.key] if found else Answer()

    def results(self, student: str) -> dict[tuple[str, str], TestResult] | None:
        """By notebook and grade_id. None for work that nbgrader alone has graded."""
        return self._results.get(student, RECORD_FILE)

    def folder(self, student: str) -> Path:
        return self._course.path("autograded", student, self._assignment)

    def notebook(self, student: str, name: str) -> list[CellJson]:
        """Empty if it is missing or damaged."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            return read_cells(self.folder(student) / f"{name}.ipynb")
        return []

    def is_own(self, cell: CellJson, notebook: str) -> bool:
        """Whether it is an answer cell, or one that the student has added or changed."""
        if kind := {name for name in ("solution", "grade", "task") if flags(cell).get(name)}:
            return "solution" in kind
        text = cell["source"].strip()
        return bool(text) and text not in self._given.get(notebook, ())

    def cells(self, notebook: list[CellJson], question: Question) -> list[CellJson]:
        """Those that make up the answer. To a task, that is what the student put below it."""
        return self._cells(notebook, _places(notebook), question)

    def _cells(
        self, notebook: list[CellJson], named: dict[str, int], question: Question
    ) -> list[CellJson]:
        places = [named[name] for name in question.answer_cells if name in named]
        if question.kind != "task" or not places:
            return [notebook[place] for place in places]
        below = takewhile(lambda cell: not flags(cell).get("task"), notebook[places[0] + 1 :])
        return [cell for cell in below if self.is_own(cell, question.place.notebook)]

    def _read_answers(self, student: str, file: str) -> dict[str, Answer] | None:
        name = file.removesuffix(".ipynb")
        if not (notebook := self.notebook(student, name)):
            return None
        asked = (question for question in self._questions if question.place.notebook == name)
        named = _places(notebook)
        return {each.key: _answer(self._cells(notebook, named, each), each) for each in asked}

    def _read_results(self, student: str, _: str) -> dict[tuple[str, str], TestResult] | None:
        with suppress(CourseError):
            if record := read_record(self._course, self._assignment, student):
                return {(test.notebook, test.cell): test for test in record.tests}
        return None


class _Files(Generic[Content]):
    """What `read` makes of each student's file, kept for as long as the file is the same."""

    def __init__(
        self, folder: Path, assignment: str, read: Callable[[str, str], Content | None]
    ) -> None:
        self._folder, self._assignment, self._read = str(folder), assignment, read
        self._kept: dict[str, tuple[object, Content | None]] = {}

    def get(self, student: str, name: str) -> Content | None:
        # No Path: making one for each student would take longer than all the rest.
        path = f"{self._folder}/{student}/{self._assignment}/{name}"
        old, content = self._kept.get(path, (None, None))
        with suppress(OSError):  # a grader is just swapping the folder
            status = os.stat(path)  # noqa: PTH116
            stamp = status.st_ino, status.st_mtime_ns, status.st_size
            if stamp != old and (new := self._read(student, name)) is not None:
                self._kept[path] = stamp, (content := new)
        return content


def _places(notebook: list[CellJson]) -> dict[str, int]:
    return {flags(cell).get("grade_id", ""): place for place, cell in enumerate(notebook)}


def _answer(cells: list[CellJson], question: Question) -> Answer:
    text = "\n\n".join(cell["source"] for cell in cells)
    if question.kind == "prose":
        text = " ".join(text.split())
    else:
        text = "\n".join(line.rstrip() for line in text.split("\n") if line.strip())
    work = identity = _digest(text, [cell.get("attachments") or None for cell in cells])
    if question.kind == "code":
        # The same code may draw another picture from another student's variables.
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        identity = _digest(work, [each | {"execution_count": None} for each in outputs])
    # The work for a task may lie anywhere, and a picture may be a file of the student's own.
    if not cells or question.kind == "task" or PICTURE.search(text):
        identity = ""
    return Answer(text[:LONGEST_COMPARED], work, identity)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]
