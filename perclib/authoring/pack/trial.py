"""Tries a bundle as a student would: starts it, then runs each lesson with the model answers."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import packages_distributions
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_client.kernelspec import NoSuchKernel
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbgrader.utils import is_solution
from packaging.utils import canonicalize_name

from perclib.authoring.build.solutions import run_in_plain_kernel, unexpected_error
from perclib.authoring.pack.archive import TEXTS
from perclib.authoring.pack.requirements import with_dependencies
from perclib.course.answer_modules import answer_modules
from perclib.course.folder import Course, write_files
from perclib.course.regions import Regions
from perclib.course.source_notebooks import (
    SourceNotebook,
    cell_place,
    has_python_kernel,
    read_source_notebooks,
)
from perclib.errors import CourseError
from perclib.terminal import progress

MOST_KERNELS = 4
EVERY_HINT = """
from perckit.checking.expectations.key_files import public_keys
for key in public_keys(globals()).values():
    for _ in key.hints:
        __import__("perckit").hint(key.name)
"""
BROKEN_WIDGET = re.compile(r"No picture\b.*")


def try_bundle(course: Course, assignments: list[str], files: Mapping[str, bytes]) -> None:
    """Raises CourseError unless every cell, hint and widget works with these files alone."""
    sources = {name: read_source_notebooks(course, name) for name in assignments}
    with (
        TemporaryDirectory(prefix="perclib-") as scratch,
        ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_KERNELS)) as pool,
    ):
        # Deep enough that the start finds no other folder of this course nearby.
        write_files(folder := Path(scratch, "student", "Downloads", "bundle").resolve(), files)
        # -S leaves out every installed library, as on a student's first start.
        start = [sys.executable, "-S", "-E", "-m", "perckit.start", "--no-lab"]
        started = subprocess.run(start, cwd=folder, capture_output=True, text=True)
        if started.returncode:
            raise CourseError(f"Nothing was written: the bundle does not start.\n{started.stderr}")
        script = (TEXTS / "only_the_bundle.py.txt").read_text("utf-8")
        given = {"folder": str(folder), "absent": _absent_modules(folder)}
        first_cell = f"exec({script!r}, {given!r})"

        def problems_of(name: str) -> list[str]:
            modules = answer_modules(course.files_beside(name), Regions(course.config))
            write_files(folder / name, {file: text.encode() for file, text in modules.items()})
            runs = (_problems(source, folder / name, first_cell) for source in sources[name])
            return [problem for run in runs for problem in run]

        results = progress(pool.map(problems_of, sources), "Trying the bundle", len(sources))
        if problems := [problem for result in results for problem in result]:
            opening = "Nothing was written. With only what students get, the model answers fail:"
            raise CourseError("\n".join([opening, *problems]))


def _absent_modules(folder: Path) -> list[str]:
    """Those that are installed here, and that the bundle's requirements would not bring."""
    required = with_dependencies(file.stem for file in folder.glob("requirements/*.txt"))
    return [
        module
        for module, libraries in packages_distributions().items()
        if required.isdisjoint(map(canonicalize_name, libraries))
        if module not in sys.stdlib_module_names
    ]


def _problems(source: SourceNotebook, folder: Path, first_cell: str) -> Iterator[str]:
    """The first thing that goes wrong, if any: later ones mostly follow from it."""
    name = f"{folder.name}/{source.id}.ipynb"
    notebook = nbformat.read(folder.parent / name, 4)
    if not has_python_kernel(notebook):
        return
    places = [cell_place(name, cell, index) for index, cell in enumerate(notebook.cells)]
    for cell, model in zip(notebook.cells, source.solved.cells, strict=True):
        if is_solution(cell):
            cell.source = model.source
    nbformat.write(notebook, folder.parent / name)
    first, last = map(nbformat.v4.new_code_cell, (first_cell, EVERY_HINT))
    notebook.cells = [first, *notebook.cells, last]
    try:
        run_in_plain_kernel(notebook, folder, {})
    except (CellTimeoutError, DeadKernelError, NoSuchKernel) as error:
        yield f"{name}: {str(error).splitlines()[0]}"
        return
    for place, cell in zip([name, *places, f"{name}, the hints"], notebook.cells, strict=True):
        if fault := _fault(cell):
            yield f"{place}: {fault}"
            return


def _fault(cell: NotebookNode) -> str:
    outputs = cell.get("outputs", [])
    shown = "\n".join(output.get("data", {}).get("text/plain", "") for output in outputs)
    if error := unexpected_error(cell):
        return f"{error}\n{shown}".strip()
    return broken[0] if (broken := BROKEN_WIDGET.match(shown.strip())) else ""
