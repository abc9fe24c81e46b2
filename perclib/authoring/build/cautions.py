"""What the build allows, since courses rely on it, but an author is unlikely to mean."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from perclib.course.source_notebooks import SourceNotebook
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import exercise_cells, is_test, is_value, named_in


def cautions(lesson: SourceNotebook, catalogue: Catalogue, files: Iterable[str]) -> Iterator[str]:
    found = exercise_cells(lesson.solved, catalogue)
    graded = {cells.exercise.name for cells in found}
    for index, cell in enumerate(lesson.solved.cells):
        for name in named_in(cell.source) if is_test(cell) else ():
            if name in catalogue and name not in graded:
                yield (
                    f"{lesson.place(index)}: this is an ordinary test, so {name} gets no hidden "
                    "cases, diagnosis or partial credit from the grader. Give it a test cell of "
                    f'its own, with `from perclib.exercises import grade` and `grade("{name}")` '
                    "in the hidden region."
                )
    for cells in found:
        exercise = cells.exercise
        if exercise.decimals is None and is_value(exercise, cells.answer.source):
            yield (
                f"{lesson.name}: the answer to {exercise.name} is a value, which its check will "
                "show to students. Give the exercise `decimals`, and they get only a digest."
            )
    if (printed := PurePosixPath(lesson.name).with_suffix(".pdf").name) in files:
        yield f"{lesson.name}: {printed} is released too, and cannot be searched for answers."
