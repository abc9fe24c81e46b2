"""Works out the marks that headings and prose quote, from the points of the graded cells."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution, is_task

from perclib.authoring.adapting import wording
from perclib.authoring.adapting.wording import figure, plural
from perclib.course.markup import Names

# A fenced block is matched only to pass over the comments in it.
HEADING = re.compile(r"^```(?s:.*?)^```|^(#+) +(.*)", re.MULTILINE)
NUMBERED = re.compile(r"(Exercise|Question) \d+\b")
MARKS = re.compile(r"\d[\d.]* (mark|point)s?(?=\))")


@dataclass
class Heading:
    index: int  # of its cell
    span: tuple[int, int]
    level: int
    title: str
    graded: list[NotebookNode] = field(default_factory=list)

    @property
    def numbered(self) -> bool:
        return bool(NUMBERED.match(self.title))


def points(*cells: NotebookNode) -> float:
    return sum(float(cell.metadata.nbgrader.get("points", 0)) for cell in cells)


def marks(*cells: NotebookNode, unit: str = "mark") -> str:
    total = points(*cells)
    return f"{figure(total, 4)} {plural(total, unit)}"


def headings(notebook: NotebookNode) -> list[Heading]:
    """Each heading with the graded cells under it; none unless the notebook's metadata asks."""
    if not notebook.metadata.get("perclib", {}).get("headings"):
        return []
    found: list[Heading] = []
    above: list[Heading] = []
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "markdown" and not is_solution(cell):
            for line in (line for line in HEADING.finditer(cell.source) if line[1]):
                found.append(heading := Heading(index, line.span(2), len(line[1]), line[2]))
                above = [*(each for each in above if each.level < heading.level), heading]
        for heading in above if is_grade(cell) or is_task(cell) else ():
            heading.graded.append(cell)

    # Exercises that are set in one cell, as the methods of a class are, have a test each.
    for index in {heading.index for heading in found}:
        together = [heading for heading in found if heading.index == index and heading.numbered]
        if together and len(tests := together[-1].graded) == len(together):
            for heading, test in zip(together, tests, strict=True):
                heading.graded = [test]
    return found


def mend_headings(notebook: NotebookNode) -> None:
    """Number the exercises and the questions, and give each heading its cells' marks."""
    seen: Counter[str] = Counter()
    mended = []
    for heading in headings(notebook):
        if (kind := NUMBERED.match(heading.title)) and heading.graded:
            seen[kind[1]] += 1
            rest = heading.title[kind.end() :]
            if quoted := MARKS.search(rest):
                rest = rest.replace(quoted[0], marks(*heading.graded, unit=quoted[1]))
            mended.append((heading, f"{kind[1]} {seen[kind[1]]}{rest}"))
    for heading, title in reversed(mended):
        cell, (start, end) = notebook.cells[heading.index], heading.span
        cell.source = cell.source[:start] + title + cell.source[end:]


def names_of_marks(*notebooks: NotebookNode) -> Names:
    """The names that any figure or claim may use: the graded cells, and ways to word them."""
    cells = [cell for each in notebooks for cell in each.cells if is_grade(cell) or is_task(cell)]
    cells = [cell for cell in cells if points(cell)]
    outline = [heading for notebook in notebooks for heading in headings(notebook)]

    def work(section: Any) -> str:
        """The exercises and questions under the heading that begins so, each with its marks."""
        parts = [h.graded for h in outline if re.match(rf"{re.escape(str(section))}\b", h.title)]
        return ", ".join(
            f"{_name(heading)} ({figure(points(*heading.graded), 4)})"
            for heading in outline
            if heading.numbered and any(cell in part for part in parts for cell in heading.graded)
        )

    return vars(wording) | {
        "tests": [cell for cell in cells if not is_solution(cell) and not is_task(cell)],
        "questions": [cell for cell in cells if is_solution(cell) or is_task(cell)],
        "points": points,
        "marks": marks,
        "work": work,
    }


def _name(heading: Heading) -> str:
    code = re.search(r"`.+?`", heading.title)
    return code[0] if code else " ".join(heading.title.lower().split()[:2]).rstrip(":.")
