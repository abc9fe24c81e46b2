"""Finds the exercises whose answer is a whole cell, and what each cell sets and depends on."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace
from textwrap import dedent

from nbformat import NotebookNode

from perckit.checking.reading.dependencies import needed_cells, written
from perckit.checking.reading.statements import DEFINITIONS, binds, defined, reads, statements
from perclib.errors import CourseError
from perclib.exercises.cells import above_test, code_cells, holds, is_answer, is_test, named_in
from perclib.exercises.definition import Exercise
from perclib.exercises.model_answers import MARKER


def with_cells(
    exercises: Sequence[Exercise], notebooks: Mapping[str, NotebookNode]
) -> list[Exercise]:
    """The `exercises`, with all that a notebook says of those whose answer is a cell."""
    found = {exercise.name: exercise for exercise in exercises}
    for notebook in notebooks:
        cells = code_cells(notebook, notebooks)
        tested = (name for cell in cells if is_test(cell) for name in named_in(cell.source))
        for name in (name for name in dict.fromkeys(tested) if name in found):
            found[name] = _with_cell(found[name], cells, found)
    return list(found.values())


def _with_cell(
    exercise: Exercise, cells: list[NotebookNode], others: Mapping[str, Exercise]
) -> Exercise:
    above = above_test(cells, exercise.name)
    answers = [place for place, cell in enumerate(above) if is_answer(cell)]
    places = [place for place in answers if holds(cells[place].source, exercise.defined)]
    names = [] if exercise.plot else exercise.defined
    nodes = [defined(cells[place].source).get(n) for place in places[-1:] for n in exercise.defined]
    if any(
        isinstance(n, DEFINITIONS) or isinstance(getattr(n, "value", n), ast.Lambda) for n in nodes
    ):
        return exercise
    if exercise.plot or not (places or exercise.defines or exercise.cases):
        # Its name is no variable, so its answer is the cell that no other test has come after.
        places = [place for place in answers[-1:] if not any(map(is_test, above[place:]))]
        if places and not exercise.plot:
            names = _variables_set(exercise.name, [cell.source for cell in cells[places[-1] :]])
            exercise = replace(exercise, defines=names)
    if not places or exercise.quiz or exercise.decimals is not None:
        return exercise

    earlier = [cell for cell in cells[: places[-1]] if not is_test(cell)]
    lines = dedent(cells[places[-1]].source).split("\n")
    model = "\n".join(line for line in lines if not MARKER.match(line))
    needed, read = needed_cells([*(cell.source for cell in earlier), model], names)
    # Cases that only try a value on inputs of their own leave the notebook's data alone.
    given = {name for case in exercise.cases for name in case.inputs}
    if exercise.cases and given.isdisjoint(read):
        return exercise
    imported = {
        n for cell in earlier for s in statements(cell.source) if s.is_import for n in s.binds
    }
    tests = (cell for cell in cells[: places[-1]] if is_test(cell))
    needs = [
        name
        for name in dict.fromkeys(name for test in tests for name in named_in(test.source))
        if name in others and not read.isdisjoint(others[name].variables)
        if imported.issuperset(others[name].variables)  # from a module of the student's
        or any(holds(cell, others[name].defined) for cell in needed)
    ]
    return replace(
        exercise,
        model=model,
        above=[cell.source for cell in earlier],
        answers_above=[cell.source for cell in earlier if is_answer(cell)],
        needs=needs,
        parts=exercise.parts or [f"`{name}`" for name in names if len(names) > 1],
    )


def _variables_set(exercise: str, cells: Sequence[str]) -> list[str]:
    """Those that the first of `cells` sets, and leaves blank as `x = ...` or for a later one."""
    own = [each for each in statements(cells[0]) if not each.is_definition]
    names = list(dict.fromkeys(name for each in own for name in sorted(written(each))))
    asked = {name for each in own if each.is_placeholder for name in each.binds}
    unset = set(names) - {"np", "torch", "random"}  # which seeding seems to change
    for cell in cells[1:]:
        asked |= reads(cell) & unset
        unset -= binds(cell)
    # Failing those, what it ends by setting.
    last = next((sorted(each.binds) for each in reversed(own) if written(each) & each.binds), [])
    if not (found := [name for name in names if name in asked] or last):
        raise CourseError(f"{exercise}: its cell sets no variable. If it draws, say `plot=True`.")
    return found
