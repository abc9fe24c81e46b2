"""Run a lesson twice: its model answers must earn every mark, and its blank release none."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from math import isclose
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

from jupyter_client.kernelspec import NoSuchKernel
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from perclib.authoring.build.editions import Editions
from perclib.errors import CourseError
from perclib.exercises.cells import HIDDEN_CALL
from perclib.exercises.loading import OWN_EXERCISES
from perclib.folder import CONFIG_FILE, Course

SECONDS_PER_CELL = 300
# A number at the end of a test: 0.5, np.float64(0.5) or tensor(0.5000, dtype=torch.float64).
PARTIAL_CREDIT = re.compile(r"(?:[a-z][\w.]*\()?(\d+\.?\d*(?:e-?\d+)?)(?:(?:, \w+=.*)?\))?")


@dataclass(frozen=True)
class Trial:
    notebook: NotebookNode
    problems: list[str]


@dataclass(frozen=True)
class Bench:
    """Runs notebooks in a scratch folder, beside an assignment's files."""

    course: Course
    files: Mapping[str, bytes]

    def solve(self, lesson: Editions) -> Trial:
        """The executed solution, which holds no hidden test and no output of one."""
        model = self._run(lesson, lesson.model)
        problems = [f"{lesson.place(i)}: {problem}" for i, problem in _failures(model)]
        pairs = list(zip(model.cells, lesson.solution.cells, strict=True))
        # Our own hidden tests are silent. Any other may have printed.
        changed = [a for a, b in pairs if a.cell_type == "code" and a.source != b.source]
        if not all(_is_ours(cell.source) for cell in changed):
            return Trial(self._run(lesson, lesson.solution), problems)
        for executed, shown in pairs:
            executed.update(source=shown.source, metadata=shown.metadata)
        return Trial(model, problems)

    def leave_blank(self, lesson: Editions) -> Trial:
        blank = self._run(lesson, lesson.blank)
        problems = [
            f"{lesson.place(index)}: the blank release earns {_score(cell):g} for this test."
            for index, cell in enumerate(blank.cells)
            if _is_test(cell) and _score(cell) > 0
        ]
        return Trial(blank, problems)

    def _run(self, lesson: Editions, notebook: NotebookNode) -> NotebookNode:
        executed = deepcopy(notebook)
        started: list[int] = []
        with TemporaryDirectory(prefix="perclib-") as scratch:
            client = NotebookClient(
                executed,
                timeout=SECONDS_PER_CELL,
                startup_timeout=SECONDS_PER_CELL,
                allow_errors=True,
                record_timing=False,
                coalesce_streams=True,
                store_widget_state=False,
                shutdown_kernel="immediate",
                on_cell_execute=lambda cell, cell_index: started.append(cell_index),
                resources={"metadata": {"path": str(self._lay_out(Path(scratch)))}},
            )
            try:
                client.execute(env=os.environ | {"OMP_NUM_THREADS": "1"}, stderr=DEVNULL)
            except NoSuchKernel as error:
                raise CourseError(f"{lesson.name}: {error} is installed.") from error
            except (CellTimeoutError, DeadKernelError) as error:
                reason = f"it killed the kernel or ran past {SECONDS_PER_CELL} s"
                raise CourseError(f"{lesson.place(started[-1])}: {reason}.") from error
        executed.metadata = notebook.metadata  # without this machine's Python version
        return executed

    def _lay_out(self, scratch: Path) -> Path:
        """A course in miniature, in which a hidden test finds the instructor's own exercises."""
        (scratch / CONFIG_FILE).touch()
        if (own := self.course.root / OWN_EXERCISES).is_dir():
            shutil.copytree(own, scratch / OWN_EXERCISES)
        folder = scratch / "lesson"
        folder.mkdir()
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder


def _failures(model: NotebookNode) -> Iterator[tuple[int, str]]:
    for index, cell in enumerate(model.cells):
        errors = [output for output in cell.get("outputs", []) if output.output_type == "error"]
        if errors and "raises-exception" not in cell.metadata.get("tags", []):
            what = "the model answer fails this test" if _is_test(cell) else "it raises an error"
            yield index, f"{what}. {errors[0].ename}: {errors[0].evalue}"
        elif _is_test(cell) and not isclose(_score(cell), points := cell.metadata.nbgrader.points):
            yield index, f"the model answer earns {_score(cell):g} of {points:g}."


def _is_test(cell: NotebookNode) -> bool:
    return bool(cell.cell_type == "code" and is_grade(cell) and not is_solution(cell))


def _is_ours(source: str) -> bool:
    hidden = source.partition("BEGIN HIDDEN TESTS")[2].partition("END HIDDEN TESTS")[0]
    return source.count("BEGIN HIDDEN") == 1 and not HIDDEN_CALL.sub("", hidden).strip("#\n ")


def _score(cell: NotebookNode) -> float:
    """As the grader gives it. nbgrader would take a warning for failure, and misread NumPy."""
    for output in cell.outputs:
        if output.output_type == "error":
            return 0.0
        if output.output_type == "execute_result" and (
            credit := PARTIAL_CREDIT.fullmatch(output.data.get("text/plain", ""))
        ):
            return float(credit[1])
    return float(cell.metadata.nbgrader.points)
