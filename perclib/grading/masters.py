"""The instructor's notebooks, at the stages through which nbgrader's generate_assignment goes."""

from collections.abc import Iterable
from contextlib import chdir
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, SaveCells
from traitlets.utils.importstring import import_item

from perclib.errors import CourseError
from perclib.folder import Course


@dataclass(frozen=True)
class Master:
    """One notebook of an assignment."""

    id: str  # the file name without .ipynb
    solved: NotebookNode  # with model answers and hidden tests
    blank: NotebookNode  # with stubs and hidden tests: what the gradebook holds
    released: NotebookNode  # with stubs alone: what a student was given


def read_masters(course: Course, assignment: str) -> list[Master]:
    """Prepared by the course's own preprocessors, so headers, stubs and autotests all hold."""
    converter = GenerateAssignment(coursedir=course.directory, config=deepcopy(course.config))
    kinds = [import_item(k) if isinstance(k, str) else k for k in converter.preprocessors]
    steps = [kind(parent=converter) if isinstance(kind, type) else kind for kind in kinds]
    # nbgrader looks for headers and autotest templates from the course's root.
    with chdir(course.root):
        return [_prepare(course, path, steps) for path in course.notebooks(assignment)]


def _prepare(course: Course, path: Path, steps: Iterable[Any]) -> Master:
    resources = {
        "metadata": {"name": path.stem, "path": str(path.parent)},
        "nbgrader": {"student": ".", "assignment": path.parent.name, "notebook": path.stem},
    }
    try:
        notebook = solved = blank = nbformat.read(path, as_version=4)
        for step in steps:
            if isinstance(step, ClearSolutions):
                solved = deepcopy(notebook)
            if isinstance(step, SaveCells):
                blank = deepcopy(notebook)
            else:
                notebook, resources = step(notebook, resources)
    except Exception as error:
        place = f"{course.directory.source_directory}/{path.parent.name}/{path.name}"
        cause = str(error.__context__ or error).partition("\n")[0]
        raise CourseError(f"nbgrader cannot use {place}: {cause}") from error
    return Master(path.stem, solved, blank, notebook)
