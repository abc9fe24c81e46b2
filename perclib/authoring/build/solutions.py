"""Makes the notebooks of solutions/: the model answers, run without the hidden tests."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests
from nbgrader.utils import is_solution

from perckit.checking.output.effort import EFFORT
from perckit.checking.output.receipt import RECEIPT
from perclib.authoring.build.plain_kernel import executed, unexpected_error
from perclib.authoring.build.products import notebook_bytes, same_outputs
from perclib.course.folder import Course, write_files
from perclib.course.regions import Regions
from perclib.course.source_notebooks import SourceNotebook
from perclib.exercises.cells import is_test
from perclib.sandbox.outputs import WIDGET

VARYING = "its output changes with every run, as a time or an address does. Do not print that."
UNSEEDED = (
    "its output comes from unseeded random numbers, so no build can keep it up to date. "
    "Seed them, as with `np.random.seed(0)` or `np.random.default_rng(0)`."
)
# These two run in the kernel, before the first cell.
LOG_FILES = """
import os, sys
log, home = os.open("../opened", os.O_WRONLY | os.O_APPEND), os.path.join(os.getcwd(), "")
def note(event, arguments):
    if event in ("open", "sqlite3.connect") and isinstance(arguments[0], str | os.PathLike):
        if (path := os.path.abspath(arguments[0])).startswith(home):
            mode = "w" if event == "open" and arguments[2] & os.O_TRUNC else "r"
            os.write(log, os.fsencode(f"{mode}{path.removeprefix(home)}\\n"))
sys.addaudithook(note)
"""
SEED = """
from IPython import get_ipython
from perckit.checking.running.seeding import borrowed_generators
import {libraries}
import builtins
builtins._generators = borrowed_generators()  # kept, so that they are never given back
# Not at once: until the first cell, IPython draws a tip of the day each time that it is greeted.
def seed_once(cell):
    get_ipython().events.unregister("pre_run_cell", seed_once)
    builtins._generators.__enter__()({seed})
get_ipython().events.register("pre_run_cell", seed_once)
"""


@dataclass(frozen=True)
class SolutionRun:
    notebooks: list[NotebookNode]
    errors: list[str]
    modes: dict[str, str]  # how each file was first opened: "r" to read it, "w" to write it afresh


class Solutions:
    """Runs an assignment as nbgrader does: its notebooks in order, in one folder with its files."""

    def __init__(self, course: Course, sources: Sequence[SourceNotebook]) -> None:
        self.sources = sources
        self.notebooks = [_solution(source, course) for source in sources]

    def run(self, files: Mapping[str, bytes], startup: str = "") -> SolutionRun:
        with TemporaryDirectory(prefix="perclib-") as scratch:
            pairs = list(zip(self.sources, self.notebooks, strict=True))
            folder = Path(scratch, "course", self.sources[0].assignment)
            write_files(folder.parent, {s.name: notebook_bytes(each) for s, each in pairs})
            write_files(folder, {**files, "../opened": b""})
            code = (LOG_FILES if set(files) - {"checks.json"} else "") + startup
            ran = [executed(source.name, each, folder, code) for source, each in pairs]
            opened = os.fsdecode((folder.parent / "opened").read_bytes()).splitlines()
        outputs = (out for each in ran for cell in each.cells for out in cell.get("outputs", ()))
        for output in outputs:  # less what differs between machines and runs
            output.get("metadata", {}).pop(RECEIPT, None)
            output.get("metadata", {}).pop(EFFORT, None)
            output.get("data", {}).pop(WIDGET, None)
        errors = [e for pair in zip(self.sources, ran, strict=True) for e in _errors(*pair)]
        return SolutionRun(ran, errors, {Path(o[1:]).as_posix(): o[0] for o in reversed(opened)})

    def unsteady_outputs(self, files: Mapping[str, bytes], usual: SolutionRun) -> Iterator[str]:
        """Why no build can keep the outputs up to date, if they differ from one run to the next."""
        libraries = "numpy, torch" if "torch" in str(self.notebooks) else "numpy"
        runs = [self.run(files, SEED.format(libraries=libraries, seed=seed)) for seed in (0, 0, 1)]
        for number, source in enumerate(self.sources):
            versions = zip(*(run.notebooks[number].cells for run in (*runs, usual)), strict=True)
            for index, (cell, same_seed, *others) in enumerate(versions):
                if not same_outputs(cell, same_seed):
                    yield f"{source.place(index)}: {VARYING}"
                elif not all(same_outputs(cell, other) for other in others):
                    yield f"{source.place(index)}: {UNSEEDED}"


def _solution(source: SourceNotebook, course: Course) -> NotebookNode:
    notebook: NotebookNode = deepcopy(source.solved)
    ClearHiddenTests(config=course.config).preprocess(notebook, {})
    begin, end = map(re.escape, Regions(course.config).solution)
    for cell in notebook.cells:
        # In a text cell, nbgrader's markers would be shown as they are typed.
        if cell.cell_type == "markdown" and is_solution(cell):
            text = re.sub(rf"(?m)\n+=+ {end} =+$", "", cell.source)
            cell.source = re.sub(rf"(?m)^=+ {begin} =+$", "**Model answer.**", text)
    return notebook


def _errors(source: SourceNotebook, ran: NotebookNode) -> Iterator[str]:
    for index, cell in enumerate(ran.cells):
        if error := unexpected_error(cell):
            what = "the model answer fails this test" if is_test(cell) else "it raises an error"
            yield f"{source.place(index)}: {what}. {error}"
