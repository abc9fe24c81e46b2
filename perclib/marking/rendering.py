"""Questions and students' work as inert HTML."""

from collections.abc import Iterable
from pathlib import Path

from markupsafe import Markup

from perclib.course.folder import Course
from perclib.course.regions import CellJson, flags
from perclib.marking.answers import Answers
from perclib.marking.questions import Question
from perclib.repair.submission import read_submission
from perclib.report.cells import Sources, outputs_html, text_html
from perclib.report.original import Original
from perclib.report.prose import plain, student_html

MOST_FILES = 20
NOT_THERE = "The graded notebook is missing or has no such cell. Run perclib grade."
NOTHING_BELOW = "The student has added nothing below this task. Press W to look through the rest."


class Rendering:
    def __init__(self, course: Course, assignment: str, answers: Answers) -> None:
        self._course, self._assignment, self._answers = course, assignment, answers
        self._sources: dict[str, Sources] = {}

    def question(self, question: Question) -> dict[str, str]:
        sources = self._of(question.place.notebook)
        advice = sources.instructors({"cell_type": "markdown", "source": question.advice})
        return {
            "asked": Markup().join(map(sources.instructors, question.asked)),
            "model": Markup().join(map(sources.instructors, question.model)),
            "advice": advice.strip(),
        }

    def answer(self, student: str, question: Question) -> Markup:
        name, cell = question.place[:2]
        notebook = self._answers.notebook(student, name)
        cells = self._answers.cells(notebook, question)
        html = self._cells(student, name, cells)
        if question.kind == "test" and notebook:
            result = (self._answers.results(student) or {}).get((name, cell))
            if result and (verdict := result.verdict):
                said = filter(None, (verdict.message or verdict.diagnosis, result.credit))
                found = student_html("\n\n".join(said))
                return Markup('<div class="verdict prose">{}</div>').format(found) + html
            tests = [each for each in notebook if flags(each).get("grade_id") == cell]
            return html + self._cells(student, name, tests)
        return html or _remark(NOTHING_BELOW if notebook and question.kind == "task" else NOT_THERE)

    def notebook(self, student: str, name: str, question: Question | None = None) -> Markup:
        """The code, its outputs and whatever the student wrote. The `question` is marked "here"."""
        here = question.place.cell if question else None
        cells = [
            cell
            for cell in self._answers.notebook(student, name)
            if cell["cell_type"] == "code"
            or flags(cell).get("task")
            or self._answers.is_own(cell, name)
        ]
        return self._cells(student, name, cells, here) or _remark(NOT_THERE)

    def files(self, student: str) -> Markup:
        """What was handed in, as text: for when the grader could make nothing of it."""
        handed_in = read_submission(self._course, self._assignment, student)
        shown = [
            Markup("<details{}><summary>{} ({:,} bytes)</summary>{}</details>").format(
                " open" * (not self._answers.results(student) and not place),
                plain(name),
                len(content),
                _file(content),
            )
            for place, (name, content) in enumerate(list(handed_in.files.items())[:MOST_FILES])
        ]
        folder = Path(self._course.directory.submitted_directory).name
        if more := len(handed_in.files) - len(shown):
            shown.append(_remark(f"{more} more files are in {folder}/."))
        return Markup().join(shown) or _remark("No file could be read.")

    def _cells(
        self, student: str, name: str, cells: Iterable[CellJson], here: str | None = None
    ) -> Markup:
        sources, folder = self._of(name), self._answers.folder(student)
        return Markup().join(
            Markup('<div class="cell {}{}{}">{}{}</div>').format(
                "code" if cell["cell_type"] == "code" else "prose",
                " own" * self._answers.is_own(cell, name),
                " here" * bool(here and flags(cell).get("grade_id") == here),
                sources.of(cell, cell["source"], folder),
                outputs_html(cell.get("outputs", [])),
            )
            for cell in cells
        )

    def _of(self, name: str) -> Sources:
        if name not in self._sources:
            path = self._course.path("source", self._assignment, f"{name}.ipynb")
            self._sources[name] = Sources(Original(path, self._course.config))
        return self._sources[name]


def _file(content: bytes) -> Markup:
    if b"\0" in content[:1000]:
        return _remark("This is not a text file.")
    return text_html(content.decode(errors="replace"))


def _remark(text: str) -> Markup:
    return Markup('<p class="quiet">{}</p>').format(text)
