"""The instructor's notebooks, at the stages through which nbgrader's generate_assignment goes."""

import logging
from collections.abc import Iterable
from contextlib import chdir
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, SaveCells
from traitlets.utils.importstring import import_item

from perclib.course.folder import Course
from perclib.errors import CourseError

# nbgrader logs the whole cell that it then raises an error about; the error is enough.
QUIET = logging.Logger("quiet", logging.CRITICAL)


@dataclass(frozen=True)
class SourceNotebook:
    """One notebook of an assignment, with and without its answers and hidden tests."""

    assignment: str
    id: str  # the file name without .ipynb
    solved: NotebookNode  # with model answers and hidden tests
    blank: NotebookNode  # with stubs and hidden tests: what the gradebook holds
    released: NotebookNode  # with stubs alone: what a student was given

    @property
    def name(self) -> str:
        return f"{self.assignment}/{self.id}.ipynb"

    def place(self, index: int) -> str:
        """How a message names one of its cells."""
        return cell_place(self.name, self.solved.cells[index], index)


def read_source_notebooks(course: Course, assignment: str) -> list[SourceNotebook]:
    """Prepared by the course's own preprocessors, so headers, stubs and autotests all hold."""
    converter = GenerateAssignment(coursedir=course.directory, config=deepcopy(course.config))
    kinds = [import_item(k) if isinstance(k, str) else k for k in converter.preprocessors]
    steps = [
        kind(parent=converter, log=QUIET) if isinstance(kind, type) else kind for kind in kinds
    ]
    # nbgrader looks for headers and autotest templates from the course's root.
    with chdir(course.root):
        return [_prepare(course, path, steps) for path in course.notebooks(assignment)]


def _prepare(course: Course, path: Path, steps: Iterable[Any]) -> SourceNotebook:
    resources = {
        "metadata": {"name": path.stem, "path": str(path.parent)},
        "nbgrader": {"student": ".", "assignment": path.parent.name, "notebook": path.stem},
    }
    name = f"{path.parent.name}/{path.name}"
    notebook = solved = blank = course.read(path)
    for step in steps:
        if isinstance(step, ClearSolutions):
            solved = deepcopy(notebook)
        if isinstance(step, SaveCells):
            blank = deepcopy(notebook)
        else:
            notebook = _apply(step, notebook, resources, name)
    return SourceNotebook(path.parent.name, path.stem, solved, blank, notebook)


def _apply(step: Any, notebook: NotebookNode, resources: dict[str, Any], name: str) -> NotebookNode:
    cells = deepcopy(notebook.cells)
    try:
        result: NotebookNode = step(notebook, resources)[0]
    except CourseError:
        raise
    except Exception as error:
        cause = str(error.__context__ or error).partition("\n")[0]
        # nbgrader does not say which cell, so find the shortest start of the notebook that fails.
        for index, cell in enumerate(cells):
            try:
                step(NotebookNode(notebook, cells=deepcopy(cells[: index + 1])), resources)
            except Exception:
                name = cell_place(name, cell, index)
                break
        raise CourseError(f"nbgrader cannot use {name}: {cause}") from error
    return result


def has_python_kernel(notebook: NotebookNode) -> bool:
    language = notebook.metadata.get("kernelspec", {}).get("language") or "python"
    return bool(language.lower().startswith("python"))


def cell_place(notebook: str, cell: NotebookNode, index: int) -> str:
    label = cell.metadata.get("nbgrader", {}).get("grade_id") or cell.get("id")
    return f"{notebook}, cell {index + 1}" + (f" ({label})" if label else "")
