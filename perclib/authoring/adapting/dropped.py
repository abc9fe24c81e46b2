"""Finds the cells and sentences that still depend on an exercise whose cells were deleted."""

import re
from collections.abc import Iterable, Iterator, Mapping

from nbformat import NotebookNode

from perckit.checking.reading.statements import defined, reads, statements
from perclib.authoring.adapting.marks import headings
from perclib.course.markup import needs, without_markup
from perclib.exercises.cells import ASKED
from perclib.exercises.definition import Exercise


def dropped(notebooks: Iterable[NotebookNode], exercises: Mapping[str, Exercise]) -> set[str]:
    """The exercises that are declared or asked about, and that no cell defines."""
    code = [cell.source for each in notebooks for cell in each.cells if cell.cell_type == "code"]
    modules = [each.module.source for each in exercises.values() if each.module]
    bound = {name for source in (*code, *modules) for name in defined(source)}
    # Without perckit, a function called `check` is the author's own.
    asking = code if any("perckit" in source for source in code) else []
    return {
        name
        for name in {*exercises, *(name for source in asking for name in _asked_about(source))}
        if not (name in exercises and exercises[name].is_cell)
        if bound.isdisjoint(exercises[name].defined if name in exercises else [name])
    }


def dependents(
    notebook: NotebookNode, gone: set[str], exercises: Mapping[str, Exercise]
) -> Iterator[tuple[int, str]]:
    """The index of each cell that cannot do without something that is missing, and why."""
    ids = {cell.get("id") for cell in notebook.cells}
    lost: dict[str, str] = {}  # the id of a cell, and the exercises that it cannot do without
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "code" and (used := _used(cell.source, exercises) & gone):
            names = lost[cell.get("id")] = ", ".join(f"`{name}`" for name in sorted(used))
            yield index, f"it needs {names}, which no cell defines any more."
        for other in needs(cell.source):
            if other not in ids:
                yield index, f"it speaks of the cell {other}, which is gone."
            elif other in lost:
                yield index, f"it speaks of the cell {other}, which needs {lost[other]}."
    for heading in headings(notebook):
        if heading.numbered and not heading.graded:
            yield heading.index, f'no graded cell follows the heading "{heading.title}".'


def mentions(text: str, gone: set[str]) -> list[str]:
    """The dropped exercises that prose still names."""
    return [
        name
        for name in sorted(gone)
        if re.search(rf'[`"]{re.escape(name)}[`"]', without_markup(text))
    ]


def _used(source: str, exercises: Mapping[str, Exercise]) -> set[str]:
    asked = _asked_about(source)
    needed = {need for name in asked & exercises.keys() for need in exercises[name].needs}
    return asked | needed | reads(source)


def _asked_about(source: str) -> set[str]:
    return set(ASKED.findall("\n".join(statement.meaning for statement in statements(source))))
