"""Tries a bundle as a student would: starts it, then runs each lesson with the model answers."""

import subprocess
import sys
from collections.abc import Mapping
from importlib.metadata import packages_distributions
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.utils import is_solution
from packaging.utils import canonicalize_name

from perclib.authoring.build.plain_kernel import executed, kernel_threads, unexpected_error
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
from perclib.errors import refuse
from perclib.terminal import progress

SECONDS_TO_START = 300
EVERY_HINT = """
from perckit.checking.expectations.key_files import public_keys
for key in public_keys(globals()).values():
    for _ in key.hints:
        __import__("perckit").hint(key.name)
"""
BROKEN_WIDGET = "No picture"


def try_bundle(course: Course, assignments: list[str], files: Mapping[str, bytes]) -> None:
    """Raises CourseError unless every cell, hint and widget works with these files alone."""
    sources = {name: read_source_notebooks(course, name) for name in assignments}
    with TemporaryDirectory(prefix="perclib-") as scratch, kernel_threads() as pool:
        # Deep enough that the start finds no other folder of this course nearby.
        write_files(folder := Path(scratch, "student", "Downloads", "bundle").resolve(), files)
        # -S leaves out every installed library, as on a student's first start.
        start = [sys.executable, "-S", "-E", "-m", "perckit.start", "--no-lab"]
        started = subprocess.run(start, cwd=folder, capture_output=True, timeout=SECONDS_TO_START)
        if started.returncode:
            refuse(["The bundle does not start.", started.stderr.decode(errors="replace")])
        script = (TEXTS / "only_the_bundle.py.txt").read_text("utf-8")
        startup = f"folder, absent = {str(folder)!r}, {_absent_modules(folder)!r}\n{script}"

        def problems_of(name: str) -> str:
            modules = answer_modules(course.files_beside(name), Regions(course.config))
            write_files(folder / name, {file: text.encode() for file, text in modules.items()})
            in_python = (source for source in sources[name] if has_python_kernel(source.solved))
            problems = [_first_problem(source, folder / name, startup) for source in in_python]
            return "\n".join(filter(None, problems))

        problems = progress(pool.map(problems_of, sources), "Trying the bundle", len(sources))
        heading = "Nothing was written. With only what students get, the model answers fail:"
        refuse(filter(None, problems), heading)


def _absent_modules(folder: Path) -> list[str]:
    """The modules that are installed here, and that a student would not get."""
    required = with_dependencies(file.stem for file in folder.glob("requirements/*.txt"))
    return [
        module
        for module, libraries in packages_distributions().items()
        if required.isdisjoint(map(canonicalize_name, libraries))
        if module not in sys.stdlib_module_names
    ]


def _first_problem(source: SourceNotebook, folder: Path, startup: str) -> str:
    """What first goes wrong with the model answers in the notebook. The rest mostly follows."""
    notebook = nbformat.read(file := folder.parent / source.name, 4)
    for cell, model in zip(notebook.cells, source.solved.cells, strict=True):
        if is_solution(cell):
            cell.source = model.source
    nbformat.write(notebook, file)  # its closing cell reads what is saved
    notebook.cells.append(nbformat.v4.new_code_cell(EVERY_HINT, id="every-hint"))
    for index, cell in enumerate(executed(source.name, notebook, folder, startup).cells):
        outputs = cell.get("outputs", [])
        shown = "\n".join(each.get("data", {}).get("text/plain", "") for each in outputs).strip()
        if (error := unexpected_error(cell)) or shown.startswith(BROKEN_WIDGET):
            return f"{cell_place(source.name, cell, index)}: " + f"{error}\n{shown}".strip()
    return ""
