"""What a marker is shown beside each answer: the question, its model answer and the advice."""

from perckit.saved_cell import FENCED, HEADING
from perclib.course.regions import CellJson, Regions, flags
from perclib.gradebook.cells import GradedCell
from perclib.gradebook.mark_scheme import model_answer, question_in, scheme_of


def question_cells(
    question: GradedCell, source: list[CellJson], regions: Regions
) -> dict[str, list[CellJson]]:
    """The instructor's cells, cut down to what is "asked", the "model" answer and the "advice"."""
    named = {flags(cell).get("grade_id"): cell for cell in source}
    cell, answers = named[question.cell], [named[name] for name in question.answers]
    in_notebook = [named[name] for name in question.answers if not name.endswith(".py")]
    above = source[: source.index([*in_notebook, cell][0])]
    asked = [] if flags(cell).get("task") else _last_text(above, regions)
    if not question.written:
        model = [answer | {"source": model_answer(answer, regions)} for answer in answers]
        return {"asked": asked, "model": model, "advice": []}
    scheme = scheme_of(cell, question.max_score, regions)
    return {
        "asked": [*asked, cell | {"source": question_in(cell, regions)}],
        "model": [cell | {"source": scheme.model}] if scheme.model.strip() else [],
        "advice": [{"cell_type": "markdown", "source": scheme.advice}],
    }


def _last_text(cells: list[CellJson], regions: Regions) -> list[CellJson]:
    """The last run of the instructor's Markdown, from its last heading on."""
    found: list[CellJson] = []
    for cell in reversed(cells):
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
