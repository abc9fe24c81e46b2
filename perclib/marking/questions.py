"""What is asked in each graded cell, with its model answer and mark scheme, read from source/."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from perclib.course.regions import CellJson, Regions, flags
from perclib.exercises.cell_titles import FENCED, HEADING
from perclib.gradebook.cells import GradedCell, Sources
from perclib.gradebook.mark_scheme import model_answer, question_in, scheme_of

# A test has an automatic mark, which a person may overrule. The others wait for a person.
Kind = Literal["markdown", "code", "task", "test"]


@dataclass(frozen=True)
class Question:
    cell: GradedCell
    kind: Kind
    asked: list[CellJson]  # the instructor's cells, cut down to what is shown
    model: list[CellJson]
    advice: str = ""

    @property
    def key(self) -> str:
        return self.cell.path


def questions(
    graded: Sequence[GradedCell], sources: Sources, regions: Regions
) -> Iterator[Question]:
    for each in graded:
        cells = sources[each.notebook]
        named = {flags(cell).get("grade_id"): cell for cell in cells}
        cell, answers = named[each.cell], [named[name] for name in each.answers]
        is_task = flags(cell).get("task")
        asked = _text_above(cells, answers[0], regions) if answers and not is_task else []
        if each.written:
            scheme = scheme_of(cell, each.max_score, regions)
            asked.append(cell | {"source": question_in(cell, regions)})
            model = [cell | {"source": scheme.model}] if scheme.model.strip() else []
            kind: Kind = "task" if is_task else cell["cell_type"]
            yield Question(each, kind, asked, model, scheme.advice)
        else:
            model = [answer | {"source": model_answer(answer, regions)} for answer in answers]
            yield Question(each, "test", asked, model)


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
