"""Run a lesson twice: its model answers must earn every mark, and its blank release none."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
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

from perckit.checking.receipt import RECEIPT
from perclib.authoring.build.editions import Editions
from perclib.authoring.build.products import notebook_bytes
from perclib.course.folder import CONFIG_FILE, Course, write_files
from perclib.errors import CourseError
from perclib.exercises.cells import HIDDEN_CALL, is_test
from perclib.exercises.loading import OWN_EXERCISES
from perclib.exercises.migration.steps import FORMAT

SECONDS_PER_CELL = 300
# A number at the end of a test: 0.5, np.float64(0.5) or tensor(0.5000, dtype=torch.float64).
PARTIAL_CREDIT = re.compile(r"(?:[a-z][\w.]*\()?(\d+\.?\d*(?:e-?\d+)?)(?:(?:, \w+=.*)?\))?")

Finder = Callable[[NotebookNode], Iterator[tuple[int, str]]]


@dataclass(frozen=True)
class TrialRuns:
    notebooks: dict[str, NotebookNode]  # executed, by the name of their editions
    problems: list[str]


@dataclass(frozen=True)
class Bench:
    """Runs an assignment as nbgrader does: its notebooks in order, in one folder with its files."""

    course: Course
    assignment: str
    notebooks: Sequence[Editions]
    files: Mapping[str, bytes]
    released: Mapping[str, bytes]  # those of them that students get

    def solve(self) -> TrialRuns:
        """The executed solutions, which hold no hidden test and no output of one."""
        models = self._run_all("model", beside="solution")
        problems = self._problems(models, _failures)
        pairs = [
            pair
            for each in self.notebooks
            for pair in zip(models[each.name].cells, each.solution.cells, strict=True)
        ]
        # Our own hidden tests are silent. Any other may have printed.
        changed = [a for a, b in pairs if a.cell_type == "code" and a.source != b.source]
        if not problems and not all(_is_ours(cell.source) for cell in changed):
            solutions = self._run_all("solution", beside="solution")
            return TrialRuns(solutions, self._problems(solutions, _errors_without_hidden_parts))
        for executed, shown in pairs:
            executed.update(source=shown.source, metadata=shown.metadata)
        return TrialRuns(models, problems)

    def leave_blank(self) -> TrialRuns:
        blanks = self._run_all("blank", beside="release")
        return TrialRuns(blanks, self._problems(blanks, _free_marks))

    def _problems(self, executed: Mapping[str, NotebookNode], find: Finder) -> list[str]:
        return [
            f"{each.place(index)}: {problem}"
            for each in self.notebooks
            for index, problem in find(executed[each.name])
        ]

    def _run_all(self, edition: str, beside: str) -> dict[str, NotebookNode]:
        with TemporaryDirectory(prefix="perclib-") as scratch:
            folder = self._lay_out(Path(scratch))
            write_files(folder, self.released if edition == "solution" else self.files)
            for each in self.notebooks:
                (folder.parent / each.name).write_bytes(notebook_bytes(getattr(each, beside)))
            return {n.name: _run(n, getattr(n, edition), folder) for n in self.notebooks}

    def _lay_out(self, scratch: Path) -> Path:
        """A course in miniature, in which a hidden test finds its exercise."""
        (scratch / CONFIG_FILE).write_text(f"c.Course.format = {FORMAT}")
        if (own := self.course.root / OWN_EXERCISES).is_dir():
            shutil.copytree(own, scratch / OWN_EXERCISES)
        sources = {path.name: path.read_bytes() for path in self.course.notebooks(self.assignment)}
        write_files(scratch / "source" / self.assignment, {**sources, **self.files})
        (folder := scratch / "trial" / self.assignment).mkdir(parents=True)
        return folder


def _run(lesson: Editions, notebook: NotebookNode, folder: Path) -> NotebookNode:
    executed = deepcopy(notebook)
    started: list[int] = []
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
        resources={"metadata": {"path": str(folder)}},
    )
    try:
        client.execute(env=os.environ | {"OMP_NUM_THREADS": "1"}, stderr=DEVNULL)
    except NoSuchKernel as error:
        raise CourseError(f"{lesson.name}: {error} is installed.") from error
    except (CellTimeoutError, DeadKernelError) as error:
        reason = f"it killed the kernel or ran past {SECONDS_PER_CELL} s"
        raise CourseError(f"{lesson.place(started[-1])}: {reason}.") from error
    executed.metadata = notebook.metadata  # without this machine's Python version
    for output in (output for cell in executed.cells for output in cell.get("outputs", ())):
        output.get("metadata", {}).pop(RECEIPT, None)  # and without its libraries' versions
    return executed


def _failures(model: NotebookNode) -> Iterator[tuple[int, str]]:
    for index, cell in enumerate(model.cells):
        errors = [output for output in cell.get("outputs", []) if output.output_type == "error"]
        if errors and "raises-exception" not in cell.metadata.get("tags", []):
            what = "the model answer fails this test" if is_test(cell) else "it raises an error"
            yield index, f"{what}. {errors[0].ename}: {errors[0].evalue}"
        elif is_test(cell) and not isclose(_score(cell), points := cell.metadata.nbgrader.points):
            yield index, f"the model answer earns {_score(cell):g} of {points:g}."


def _errors_without_hidden_parts(solution: NotebookNode) -> Iterator[tuple[int, str]]:
    for index, problem in _failures(solution):
        if any(output.output_type == "error" for output in solution.cells[index].outputs):
            yield index, f"without the hidden tests and the files that only they use, {problem}"


def _free_marks(blank: NotebookNode) -> Iterator[tuple[int, str]]:
    for index, cell in enumerate(blank.cells):
        if is_test(cell) and _score(cell) > 0:
            yield index, f"the blank release earns {_score(cell):g} for this test."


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
