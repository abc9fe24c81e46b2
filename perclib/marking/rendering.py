"""Questions and students' work as HTML in which nothing runs."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from markupsafe import Markup

from perckit.checking.reading.statements import binds, reads
from perclib.course.regions import CellJson, flags, read_cells
from perclib.gradebook.answers import answer_cells, is_added, module_cells, with_added
from perclib.gradebook.book import Gradebook
from perclib.gradebook.cells import GradedCell
from perclib.gradebook.marks import StudentMarks
from perclib.grading.graded_folders import notebook_digest
from perclib.marking.questions import question_cells
from perclib.repair.submission import read_submission
from perclib.report.instructor_notebook import InstructorNotebook
from perclib.report.outputs import Output, is_picture, outputs_html, text_html
from perclib.report.prose import displayable, student_html

MOST_FILES = 20
UNREAD = "This notebook was missing or could not be read. Reviews shows what was handed in."
NOT_THERE = "The graded notebook is missing or out of date. Run perclib grade."
NOTHING_BELOW = "The student has added nothing below this task. Press W to look through the rest."


class Rendering:
    """Renders one assignment. It holds good until the gradebook reads source/ again."""

    def __init__(self, gradebook: Gradebook) -> None:
        self._course, self._assignment = course, assignment = gradebook.course, gradebook.assignment
        self.rules = gradebook.rules
        self._originals = {
            path.stem: InstructorNotebook(path, course.config)
            for path in course.notebooks(assignment)
        }

    def question_cells(self, question: GradedCell) -> dict[str, list[CellJson]]:
        original = self._originals[question.notebook]
        source = self._with_modules(self.rules.sources[question.notebook], original.path)
        return question_cells(question, source, original.regions)

    def question(self, question: GradedCell) -> dict[str, str]:
        html, parts = self._originals[question.notebook].own_html, self.question_cells(question)
        return {name: html(*cells).strip() for name, cells in parts.items()}

    def answer(self, work: StudentMarks, question: GradedCell) -> Markup:
        name, mark = question.notebook, work.cell(question.path)
        if not (notebook := self._read(work, name)):
            return _remark(UNREAD if mark.unread else NOT_THERE)
        cells = answer_cells(notebook, question)
        html = self._cells(work, name, cells) + outputs_html(_drawn_with(cells, notebook))
        if verdict := mark.verdict:
            said = "\n\n".join(filter(None, (verdict.message or verdict.diagnosis, mark.credit)))
            return Markup('<div class="verdict prose">{}</div>').format(student_html(said)) + html
        if not question.written:
            tests = [each for each in notebook if flags(each).get("grade_id") == mark.cell]
            return html + self._cells(work, name, tests)
        return html or _remark(NOTHING_BELOW if self.kind(question) == "task" else NOT_THERE)

    def kind(self, question: GradedCell) -> str:
        """The kind of cell that is marked: "test", "task", "markdown" or "code"."""
        source = self.rules.sources[question.notebook]
        cell = next(cell for cell in source if flags(cell).get("grade_id") == question.cell)
        written: str = "task" if flags(cell).get("task") else cell["cell_type"]
        return written if question.written else "test"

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
        """A graded notebook's cells, or none if it is not the work to which a mark would go."""
        path = self._folder(work) / f"{name}.ipynb"
        with suppress(OSError, ValueError, KeyError, TypeError):
            digest = work.run.notebooks[name].digest if work.run else None
            if digest in ("", notebook_digest(path.read_bytes())):
                cells = read_cells(path)
                if not digest:  # nbgrader graded it alone
                    cells = with_added(cells, self.rules.sources[name], self._course.config)
                return self._with_modules(cells, path)
        return []

    def _with_modules(self, cells: list[CellJson], path: Path) -> list[CellJson]:
        """The cells of the notebook at `path`, below the .py files that hold its answers."""
        graded = [cell for cell in self.rules.cells if cell.notebook == path.stem]
        return module_cells(graded, lambda name: (path.parent / name).read_bytes()) + cells

    def _cells(
        self, work: StudentMarks, name: str, cells: Iterable[CellJson], here: str = ""
    ) -> Markup:
        return Markup().join(
            Markup('<div class="cell {}{}{}">{}{}{}</div>').format(
                "code" if cell["cell_type"] == "code" else "prose",
                " own" * _is_own(cell),
                " here" * (flags(cell).get("grade_id") == here),
                _remark(file) if (file := flags(cell).get("grade_id", "")).endswith(".py") else "",
                self._originals[name].html(cell, self._folder(work)),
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
