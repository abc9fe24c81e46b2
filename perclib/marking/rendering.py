"""Questions and students' work as HTML in which nothing runs."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from markupsafe import Markup

from perckit.checking.reading.statements import binds, reads
from perclib.course.folder import Course
from perclib.course.regions import CellJson, flags, read_cells
from perclib.gradebook.answers import answer_cells, is_added, with_added
from perclib.gradebook.cells import Sources
from perclib.gradebook.marks import StudentMarks
from perclib.grading.graded_folders import notebook_digest
from perclib.marking.questions import Question
from perclib.repair.submission import read_submission
from perclib.report.cells import CellRenderer, Output, is_picture, outputs_html, text_html
from perclib.report.instructor_notebook import InstructorNotebook
from perclib.report.prose import displayable, student_html

MOST_FILES = 20
UNREAD = "This notebook was missing or could not be read. Reviews shows what was handed in."
NOT_THERE = "The graded notebook is missing or out of date. Run perclib grade."
NOTHING_BELOW = "The student has added nothing below this task. Press W to look through the rest."


class Rendering:
    def __init__(self, course: Course, assignment: str, sources: Sources) -> None:
        self._course, self._assignment, self._sources = course, assignment, sources
        self._renderers = {
            path.stem: CellRenderer(InstructorNotebook(path, course.config))
            for path in course.notebooks(assignment)
        }

    def question(self, question: Question) -> dict[str, str]:
        renderer = self._renderers[question.cell.notebook]
        advice = [{"cell_type": "markdown", "source": question.advice}]
        parts = {"asked": question.asked, "model": question.model, "advice": advice}
        return {
            name: Markup().join(map(renderer.instructors, cells)).strip()
            for name, cells in parts.items()
        }

    def answer(self, work: StudentMarks, question: Question) -> Markup:
        name, mark = question.cell.notebook, work.cell(question.key)
        if not (notebook := self._read(work, name)):
            return _remark(UNREAD if mark.unread else NOT_THERE)
        cells = answer_cells(notebook, question.cell)
        html = self._cells(work, name, cells) + outputs_html(_drawn_with(cells, notebook))
        if verdict := mark.verdict:
            said = "\n\n".join(filter(None, (verdict.message or verdict.diagnosis, mark.credit)))
            return Markup('<div class="verdict prose">{}</div>').format(student_html(said)) + html
        if question.kind == "test":
            tests = [each for each in notebook if flags(each).get("grade_id") == mark.cell]
            return html + self._cells(work, name, tests)
        return html or _remark(NOTHING_BELOW if question.kind == "task" else NOT_THERE)

    def notebook(self, work: StudentMarks, name: str, here: str = "") -> Markup:
        """The code, its outputs and whatever the student wrote. `here` is a grade_id."""
        cells = [
            cell
            for cell in self._read(work, name)
            if cell["cell_type"] == "code" or flags(cell).get("task") or _is_own(cell)
        ]
        return self._cells(work, name, cells, here) or _remark(NOT_THERE)

    def files(self, work: StudentMarks) -> Markup:
        """What was handed in, as text: for when the grader could make nothing of it."""
        handed_in = read_submission(self._course, self._assignment, work.student)
        shown = [
            Markup("<details{}><summary>{} ({:,} bytes)</summary>{}</details>").format(
                " open" * (work.status == "unreadable" and not place),
                displayable(name),
                len(content),
                _file(content),
            )
            for place, (name, content) in enumerate(list(handed_in.files.items())[:MOST_FILES])
        ]
        if more := len(handed_in.files) - len(shown):
            shown.append(_remark(f"{more} more files were handed in."))
        return Markup().join(shown) or _remark("No file could be read.")

    def _folder(self, work: StudentMarks) -> Path:
        return self._course.path("autograded", work.student, self._assignment)

    def _read(self, work: StudentMarks, name: str) -> list[CellJson]:
        """Empty unless it is the notebook of the run, to which a mark would go."""
        path = self._folder(work) / f"{name}.ipynb"
        with suppress(OSError, ValueError, KeyError, TypeError):
            digest = work.run.notebooks[name].digest if work.run else None
            if digest == "":
                return with_added(read_cells(path), self._sources[name], self._course.config)
            if digest == notebook_digest(path.read_bytes()):
                return read_cells(path)
        return []

    def _cells(
        self, work: StudentMarks, name: str, cells: Iterable[CellJson], here: str = ""
    ) -> Markup:
        return Markup().join(
            Markup('<div class="cell {}{}{}">{}{}</div>').format(
                "code" if cell["cell_type"] == "code" else "prose",
                " own" * _is_own(cell),
                " here" * (flags(cell).get("grade_id") == here),
                self._renderers[name].of(cell, cell["source"], self._folder(work)),
                outputs_html(cell.get("outputs", [])),
            )
            for cell in cells
        )


def _drawn_with(answer: list[CellJson], notebook: list[CellJson]) -> Iterator[Output]:
    """The figures of the given cells that use an answer's code, down to the next answer."""
    code = (cell["source"] for cell in answer if cell["cell_type"] == "code")
    names = {name for text in code for name in binds(text)}
    below = notebook[notebook.index(answer[-1]) + 1 :] if names else []
    for cell in takewhile(lambda cell: not flags(cell).get("solution"), below):
        if not flags(cell).get("grade") and not names.isdisjoint(reads(cell["source"])):
            names |= binds(cell["source"])
            yield from filter(is_picture, cell.get("outputs", []))


def _is_own(cell: CellJson) -> bool:
    return is_added(cell) or bool(flags(cell).get("solution"))


def _file(content: bytes) -> Markup:
    if b"\0" in content[:1000]:
        return _remark("This is not a text file.")
    return text_html(content.decode(errors="replace"))


def _remark(text: str) -> Markup:
    return Markup('<p class="quiet">{}</p>').format(text)
