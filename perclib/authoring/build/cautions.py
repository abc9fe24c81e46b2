"""Warnings about tests that would mark students otherwise than their author means."""

from collections.abc import Iterator
from dataclasses import dataclass

from perckit.checking.reading.dependencies import needed_cells
from perckit.checking.reading.statements import reads, statements
from perclib.course.regions import flags
from perclib.course.source_notebooks import SourceNotebook
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import exercise_cells, is_test, named_in


@dataclass(frozen=True)
class _Test:
    """A test cell that carries marks."""

    index: int
    id: str
    exercise: str | None  # None for an ordinary nbgrader test
    subjects: set[str]  # the answers that it is there to mark
    uses: set[str]  # those, and all the answers that they call


def cautions(lesson: SourceNotebook, catalogue: Catalogue) -> Iterator[str]:
    graded = {cells.exercise.name for cells in exercise_cells(lesson.solved, catalogue)}
    for index, cell in enumerate(lesson.solved.cells):
        for name in named_in(cell.source) if is_test(cell) else ():
            if name in catalogue and name not in graded:
                yield (
                    f"{lesson.place(index)}: this is an ordinary test, so {name} gets no hidden "
                    "cases, diagnosis or partial credit from the grader. Give it a test cell of "
                    f'its own, with `from perclib.exercises import grade` and `grade("{name}")` '
                    "in the hidden region."
                )
    yield from _double_counting(lesson, catalogue)


def _double_counting(lesson: SourceNotebook, catalogue: Catalogue) -> Iterator[str]:
    """Tests that would charge for one mistake twice. The grader spares only exercises' tests."""
    tests = _tests(lesson, catalogue)
    ours = {name for test in tests if test.exercise for name in catalogue[test.exercise].variables}
    for test in tests:
        later = [each for each in tests if each.index > test.index]
        if twin := next((t for t in later if test.exercise and t.exercise == test.exercise), None):
            yield (
                f"{lesson.place(test.index)}: {twin.id} grades {test.exercise} as well, so a "
                "mistake in it costs marks twice."
            )
        # An assignment of ordinary tests alone is marked as its author expects.
        exposed = [
            each
            for each in later
            if test.subjects & each.uses and not (test.exercise and each.exercise)
            if ours & (test.subjects | each.subjects)
        ]
        if exposed:
            names = sorted(test.subjects & set().union(*(each.uses for each in exposed)))
            ordinary = ", ".join(each.id for each in (test, *exposed) if not each.exercise)
            yield (
                f"{lesson.place(test.index)}: a mistake in `{'`, `'.join(names)}` costs marks "
                f"twice, here and in {', '.join(each.id for each in exposed)}. Later work is "
                'marked on its own merits only where both tests have `check("name")` and its '
                f'hidden `grade("name")`, and {ordinary} does not.'
            )


def _tests(lesson: SourceNotebook, catalogue: Catalogue) -> list[_Test]:
    exercises = {
        id(cells.test): cells.exercise for cells in exercise_cells(lesson.solved, catalogue)
    }
    answers, answered, latest = list[str](), set[str](), set[str]()
    tests = []
    for index, cell in enumerate(lesson.solved.cells):
        if cell.cell_type == "code" and flags(cell).get("solution"):
            latest = {n for s in statements(cell.source) if not s.is_import for n in s.binds}
            answers, answered = [*answers, cell.source], answered | latest
        elif is_test(cell) and flags(cell).get("points"):
            exercise = exercises.get(id(cell))
            code = ", ".join(exercise.variables) if exercise else cell.source
            subjects = latest & reads(code) or answered & reads(code)
            _, read = needed_cells([*answers, code], [])
            name = exercise.name if exercise else None
            tests.append(_Test(index, flags(cell)["grade_id"], name, subjects, read & answered))
    return tests
