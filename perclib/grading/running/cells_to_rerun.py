"""The code that the grader runs again for a cell, with earlier answers put right."""

from collections.abc import Iterator, Sequence

from nbformat import NotebookNode

from perckit.checking.reading.dependencies import written
from perckit.checking.reading.statements import commented_out, statements
from perclib.course.regions import flags
from perclib.exercises.cells import is_test
from perclib.grading.running.plan import PlannedExercise


def cells_to_rerun(
    exercise: PlannedExercise, cells: Sequence[NotebookNode], put_right: Sequence[PlannedExercise]
) -> list[str]:
    """The code of `cells`, which lie above the exercise's test, and then that test."""
    # With the student's definition gone, the model's is borrowed from the kernel.
    lent = {name.partition(".")[0] for e in put_right if e.is_code for name in e.defines}
    found: list[str] = []
    is_past = False
    for cell in cells:
        grade_id = flags(cell).get("grade_id")
        if is_test(cell) or (is_past and flags(cell).get("solution")):
            continue
        is_own = grade_id == exercise.answer_cell
        is_past |= is_own
        source = commented_out(
            cell.source, [s for s in statements(cell.source) if s.declares & lent]
        )
        models = [e for e in put_right if e.answer_cell == grade_id and not e.is_code]
        if models and is_own:
            found += _partly_right(source, models, exercise)
        elif models:
            found += _right(source, models)
        else:
            found.append(source)
    return [*found, f'check("{exercise.key.name}")']


def _right(source: str, models: Sequence[PlannedExercise]) -> Iterator[str]:
    """The model answer, then any other variables of the student's, which later cells may use."""
    code = list(dict.fromkeys(each.model for each in models))
    names = {name for model in code for s in statements(model) for name in written(s)}
    yield from code
    yield from (s.meaning for s in statements(source) if s.binds and not written(s) & names)


def _partly_right(
    source: str, models: Sequence[PlannedExercise], exercise: PlannedExercise
) -> list[str]:
    """For exercises that share a cell: the model's first part, if it gives nothing of the rest."""
    earlier, own = {name for each in models for name in each.defines}, set(exercise.defines)
    model, theirs = statements(models[-1].model), statements(source)
    end, start = (
        max((i + 1 for i, s in enumerate(each) if written(s) & earlier), default=0)
        for each in (model, theirs)
    )
    if any(written(s) & own for s in (*model[:end], *theirs[:start])):
        return [source]
    first = "\n".join(s.meaning for s in model[:end])
    return [first, commented_out(source, theirs[:start])]
