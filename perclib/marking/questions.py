"""What is asked in each graded cell, with its model answer and mark scheme, read from source/."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from perclib.course.folder import Course
from perclib.course.regions import CellJson, Regions, flags, read_cells, split
from perclib.exercises.cell_titles import FENCED, HEADING
from perclib.gradebook.hand_marks import MarkedCell
from perclib.gradebook.rubrics import Rubric
from perclib.gradebook.scores import GradedCell
from perclib.marking.scheme import Scheme, read_scheme

# A test has an automatic mark, which a person may overrule. The others wait for a person.
Kind = Literal["prose", "code", "task", "test"]


@dataclass(frozen=True)
class Question:
    key: str
    title: str
    kind: Kind
    place: MarkedCell
    max_score: float
    answer_cells: list[str]  # by grade_id
    asked: list[CellJson]  # the instructor's cells, cut down to what is shown
    model: list[CellJson]
    advice: str
    rubric: Rubric | None  # as the source declares it; None if the cell has left the source


def source_cells(course: Course, assignment: str) -> dict[str, list[CellJson]]:
    return {path.stem: read_cells(path) for path in course.notebooks(assignment)}


def questions(
    graded: Sequence[GradedCell], sources: dict[str, list[CellJson]], regions: Regions
) -> Iterator[Question]:
    tested: dict[str, list[str]] = {}
    for each in graded:
        cells = sources.get(each.notebook, [])
        named = {flags(cell).get("grade_id"): cell for cell in cells}
        cell = named.get(each.cell)
        kind = _kind(each, cell)
        names = each.answers
        if kind == "test":
            # Several tests may follow one answer.
            names = tested[each.notebook] = names or tested.get(each.notebook, [])
        answers = [named[name] for name in names if name in named]
        asked = _text_above(cells, answers[0], regions) if answers and kind != "task" else []
        if cell and kind != "test":
            scheme = _scheme(cell, each.max_score, regions)
            model = [cell | {"source": scheme.model}]
            asked.append(cell | {"source": _given(cell, regions)})
        else:
            scheme = Scheme("", "", Rubric(each.max_score, from_full=True))
            model = [answer | {"source": _solved(answer, regions)} for answer in answers]
        yield Question(
            each.path,
            each.title,
            kind,
            MarkedCell(each.notebook, each.cell, names[-1] if names else ""),
            each.max_score,
            names,
            [part for part in asked if part["source"].strip()],
            [part for part in model if part["source"].strip()],
            scheme.advice,
            scheme.rubric if cell else None,
        )


def _kind(graded: GradedCell, cell: CellJson | None) -> Kind:
    if not graded.written:
        return "test"
    if cell and flags(cell).get("task"):
        return "task"
    return "code" if cell and cell["cell_type"] == "code" else "prose"


def _text_above(cells: list[CellJson], answer: CellJson, regions: Regions) -> list[CellJson]:
    """The nearest run of the instructor's Markdown, from its last heading on."""
    found: list[CellJson] = []
    for cell in reversed(cells[: cells.index(answer)]):
        if cell["cell_type"] == "markdown" and not flags(cell).get("solution"):
            text = regions.public(cell)
            unfenced = FENCED.sub(lambda code: " " * len(code[0]), text)
            starts = [heading.start() for heading in HEADING.finditer(unfenced)]
            found.insert(0, cell | {"source": text[max(starts, default=0) :]})
            if starts:
                break
        elif found:
            break
    return found


def _given(cell: CellJson, regions: Regions) -> str:
    """The part of a question that stands in its own cell. Code shows with its model answer."""
    outside, solution = split(regions.public(cell), regions.solution)
    is_text = flags(cell).get("task") or (solution and cell["cell_type"] != "code")
    return outside if is_text else ""


def _solved(cell: CellJson, regions: Regions) -> str:
    lines = split(cell["source"], regions.scheme)[0].split("\n")
    return "\n".join(line for line in lines if not any(end in line for end in regions.solution))


def _scheme(cell: CellJson, max_score: float, regions: Regions) -> Scheme:
    rest, region = split(cell["source"], regions.scheme)
    answer = split(rest, regions.solution)[1] if _given(cell, regions) else _solved(cell, regions)
    return read_scheme(answer, region, max_score, code=cell["cell_type"] == "code")
