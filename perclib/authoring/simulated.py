"""A simulated class, for the demo and the benchmarks. Its answers come from the exercises."""

from copy import deepcopy
from random import Random
from textwrap import dedent, indent
from zlib import crc32

import nbformat
from nbformat import NotebookNode

from perckit.checking.reading.statements import defined
from perclib.authoring.simulated_prose import Prose
from perclib.course.folder import Course
from perclib.course.regions import flags
from perclib.course.source_notebooks import read_source_notebooks
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import ExerciseCells, exercise_cells
from perclib.exercises.definition import Exercise

# The chance of trying an exercise, and of then being right. Every class starts with these four.
RIGHT, PARTLY_RIGHT, WRONG, BLANK = (1.0, 1.0), (1.0, 0.6), (1.0, 0.0), (0.0, 0.0)


def hand_in(
    course: Course, assignment: str, size: int, seed: int = 0, all_wrong: bool = False
) -> list[str]:
    """Fill submitted/ with `size` different submissions, and return the students' ids."""
    catalogue, prose = Catalogue.of(course.root, assignment), Prose(course, assignment)
    students = [f"simulated-{number:03}" for number in range(1, size + 1)]
    for source in read_source_notebooks(course, assignment):
        path = course.path("release", assignment, f"{source.id}.ipynb")
        exercises = exercise_cells(source.solved, catalogue)
        models = {flags(cell).get("grade_id"): cell for cell in source.solved.cells}
        release = course.read(path)
        for place, student in enumerate(students):
            chance = Random(f"{seed} {student} {path.name}")
            habits = [RIGHT, PARTLY_RIGHT, WRONG, BLANK][place:] or [(0.96, chance.uniform(0.5, 1))]
            habits = [WRONG] if all_wrong else habits
            work = deepcopy(release)
            for cell in _fill_in(work, exercises, student, habits[0], chance):
                name = flags(cell)["grade_id"]
                wording = Random(f"{seed} {student} {name}")
                cell.source = prose.answer(models[name], habits[0][1], wording)
            folder = course.path("submitted", student, assignment)
            folder.mkdir(parents=True, exist_ok=True)
            nbformat.write(work, folder / path.name)
    return students


def _fill_in(
    work: NotebookNode,
    exercises: list[ExerciseCells],
    student: str,
    habits: tuple[float, float],
    chance: Random,
) -> list[NotebookNode]:
    """Writes the code. Returns the Markdown cells that the student will answer too."""
    tries, succeeds = habits
    written = []
    for cell in work.cells:
        if not flags(cell).get("solution") or chance.random() >= tries:
            continue
        if cell.cell_type == "markdown":
            written.append(cell)
            continue
        here = [
            e.exercise for e in exercises if flags(e.answer)["grade_id"] == flags(cell)["grade_id"]
        ]
        for exercise in here:
            answer = _answer(exercise, chance.random() < succeeds, chance)
            cell.source = _spliced(cell.source, exercise, answer) if len(here) > 1 else answer
        # No two notebooks are the same, and yet none tells a marker whose it is.
        cell.source = f"# Draft {crc32(student.encode())}\n{cell.source}"
    return written


def _answer(exercise: Exercise, right: bool, chance: Random) -> str:
    wrong = [answer for _, answer in exercise.wrong_answers]
    if right or not wrong:
        return chance.choice(exercise.right_answers)
    # As in a real class, a few mistakes are common and most are rare.
    return chance.choices(wrong, [rank**-1.5 for rank in range(1, len(wrong) + 1)])[0]


def _spliced(cell: str, exercise: Exercise, answer: str) -> str:
    """`cell`, with one exercise's definitions taken from `answer` and the others left alone."""
    for name in exercise.defined:
        old, new = defined(cell).get(name), defined(answer).get(name)
        if old and new:
            lines = cell.splitlines()
            text = dedent("\n".join(answer.splitlines()[new.lineno - 1 : new.end_lineno]))
            lines[old.lineno - 1 : old.end_lineno] = [indent(text, " " * old.col_offset)]
            cell = "\n".join(lines)
    return cell
