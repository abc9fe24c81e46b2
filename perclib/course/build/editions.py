"""The editions of one source notebook, each made by nbgrader's own release steps."""

import logging
from contextlib import chdir
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions, SaveCells
from nbgrader.utils import find_all_files
from traitlets.utils.importstring import import_item

from perckit.checking.key import BESIDE_NOTEBOOK
from perclib.errors import CourseError
from perclib.folder import Course

# nbgrader logs the cell that it then raises an error about; the error is enough.
QUIET = logging.Logger("quiet", logging.CRITICAL)


@dataclass(frozen=True)
class Editions:
    """The same cells, with and without answers and hidden tests."""

    name: str  # assignment/notebook.ipynb
    release: NotebookNode  # neither
    blank: NotebookNode  # hidden tests only
    solution: NotebookNode  # answers only
    model: NotebookNode  # both

    def place(self, index: int) -> str:
        return _place(self.name, self.model.cells[index], index)


def editions(course: Course, path: Path) -> Editions:
    name = f"{path.parent.name}/{path.name}"
    source = course.read(path)
    configured = GenerateAssignment(coursedir=course.directory, config=course.config).preprocessors
    steps = [import_item(step) if isinstance(step, str) else step for step in configured]

    def without(*skipped: type) -> NotebookNode:
        notebook = deepcopy(source)
        resources = {
            "metadata": {"path": str(path.parent), "name": path.stem},
            "nbgrader": {"assignment": path.parent.name, "notebook": path.stem, "student": "."},
        }
        for step in steps:
            if not issubclass(step, (SaveCells, *skipped)):
                ready = step(config=course.config, log=QUIET)
                notebook = _apply(ready, notebook, resources, name)
        return notebook

    with chdir(course.root):
        return Editions(
            name,
            release=without(),
            blank=without(ClearHiddenTests),
            solution=without(ClearSolutions, ClearMarkScheme),
            model=without(ClearSolutions, ClearMarkScheme, ClearHiddenTests),
        )


def other_files(course: Course, assignment: str) -> dict[str, bytes]:
    """The data and modules that nbgrader releases beside the notebooks, by relative path."""
    folder = course.path("source", assignment)
    found = map(Path, find_all_files(str(folder), [*course.directory.ignore, "*.ipynb"]))
    files = {file.relative_to(folder).as_posix(): file.read_bytes() for file in sorted(found)}
    files.pop(BESIDE_NOTEBOOK, None)  # made afresh by every build
    return files


def _apply(step: Any, notebook: NotebookNode, resources: dict[str, Any], name: str) -> NotebookNode:
    cells = deepcopy(notebook.cells)
    try:
        result: NotebookNode = step.preprocess(notebook, resources)[0]
    except Exception as error:
        reason = " ".join(str(error.__cause__ or error.__context__ or error).split())[:300]
        # nbgrader does not say which cell, so find the shortest start of the notebook that fails.
        for index, cell in enumerate(cells):
            try:
                start = deepcopy(cells[: index + 1])
                step.preprocess(NotebookNode(notebook, cells=start), resources)
            except Exception:
                raise CourseError(f"{_place(name, cell, index)}: {reason}") from error
        raise CourseError(f"{name}: {reason}") from error
    return result


def _place(name: str, cell: NotebookNode, index: int) -> str:
    label = cell.metadata.get("nbgrader", {}).get("grade_id") or cell.get("id")
    return f"{name}, cell {index + 1}" + (f" ({label})" if label else "")
