"""Writes an imported lab into the course with its checks, and mends it until it builds."""

import re
import shutil
from collections.abc import Iterator
from copy import deepcopy
from itertools import count
from pathlib import Path

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_notebook

from perclib.authoring.build.command import build
from perclib.authoring.build.grader_trial import TrialFailed
from perclib.authoring.build.products import notebook_bytes
from perclib.authoring.build.solutions import Solutions
from perclib.authoring.importing.cells import flagged
from perclib.authoring.importing.lab import Lab
from perclib.authoring.importing.proposals import Proposal, definitions, propose, try_out
from perclib.authoring.new import STARTER
from perclib.course.answer_modules import module_cell
from perclib.course.folder import Course, write_files
from perclib.course.regions import HIDDEN, PROMPT, SCHEME, SOLUTION, Regions, flags, is_written
from perclib.course.source_notebooks import read_source_notebooks
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import is_test, named_in

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
QUOTED_POINTS = re.compile(r"[(\[](\d+(?:\.\d+)?) *(?:points?|marks?|pts?)\.?[)\]]", re.IGNORECASE)
RELOAD = """# Hand in the .py files that you edit, with this notebook. A change counts once saved.
%load_ext autoreload
%autoreload 2"""


class Draft:
    """A lab with checks added. Its own tests keep the points, and failing those the checks do."""

    def __init__(self, course: Course, name: str, folders: tuple[Path, Path], lab: Lab) -> None:
        self.course, self.name, self.folders, self.lab = course, name, folders, lab
        self.checks: list[Proposal] = []
        self.has_tests = any(map(is_test, lab.cells))
        self.modules = [from_dict(module_cell(*module)) for module in lab.modules.items()]

    def propose_checks(self) -> None:
        write_files(self.folders[0], self.lab.files)
        self._write()
        solutions = Solutions(self.course, read_source_notebooks(self.course, self.name))
        files = self.course.files_beside(self.name)
        self.checks = propose(self.lab.cells, self.modules, solutions, files, self.lab.notes)
        self._write()
        catalogue = Catalogue.of(self.course.root, self.name)
        for check in list(self.checks):
            if reason := try_out(check, catalogue):
                self.checks.remove(check)
                self.lab.notes.append(f"No check for {check.name}: {reason}")
            elif check.left_out:
                self.lab.notes.append(
                    f"The check {check.name} leaves out {', '.join(check.left_out)}, which no test "
                    "compares directly. Add to its `defines` whatever has only one right value."
                )

    def build(self) -> None:
        for tries_left in (2, 1, 0):
            self._write()
            try:
                return build(self.course, self.name)
            except TrialFailed as failure:
                if not failure.free_tests or not tries_left:
                    raise
                self._mend_free_tests(failure.free_tests)

    def _mend_free_tests(self, free: list[str]) -> None:
        """Change the tests that a blank passes, so that it earns nothing and the points remain."""
        groups: list[list[NotebookNode]] = [[]]  # each answer, and the tests below it
        for cell in self.cells():
            groups += [[]] if flags(cell).get("solution") else []
            groups[-1] += [cell] if flags(cell).get("solution") or is_test(cell) else []
        for answer, *tests in filter(None, groups):
            has_prompts = PROMPT in answer.source
            others = [test for test in tests if test in self.lab.cells and test.id not in free]
            for test in (test for test in tests if test.id in free):
                if test not in self.lab.cells:
                    self.checks = [c for c in self.checks if c.name not in named_in(test.source)]
                    change = "which was left out"
                elif has_prompts or not others:
                    answer.source = answer.source.replace(PROMPT, "#")
                    change = f"so the blanks of {answer.id} are now comments"
                else:
                    others[0].source = f"{test.source}\n{others[0].source}"
                    others[0].metadata.nbgrader.points += test.metadata.nbgrader.points
                    self.lab.cells.remove(test)
                    change = f"which is now a part of {others[0].id}"
                self.lab.notes.append(f"A blank passed {test.id}, {change}.")

    def cells(self) -> list[NotebookNode]:
        """The lab's own, with the checks in their places and a name for every cell."""
        cells = list(self._with_checks_of_cells())
        # A check of a module comes before the first cell that calls for it.
        of_modules, places = [c for c in self.checks if c.answer in self.modules], []
        for check in of_modules:
            calling = (place for place, cell in enumerate(cells) if _calls(cell, check.name))
            places.append(next(calling, len(cells)))
            cells.insert(places[-1], self._check_cell(check, 1))
        if of_modules:
            imports = new_code_cell("\n".join([RELOAD, *sorted({*map(_import, of_modules)})]))
            cells.insert(min(places), flagged(imports, "modules", locked=True))
        if self.checks:
            starter = self.course.read(STARTER / "assignment.ipynb").cells
            first_code = [cell.cell_type for cell in cells].index("code")
            cells.insert(first_code, next(cell for cell in starter if cell.id == "perckit"))
        return _named(cells)

    def _with_checks_of_cells(self) -> Iterator[NotebookNode]:
        """In a lab without tests, an answer that has no check is marked by hand."""
        points = 1.0
        for cell in self.lab.cells:
            points = float([points, *QUOTED_POINTS.findall(cell.source)][-1])
            if not flags(cell).get("solution"):
                yield cell
                continue
            own = [check for check in self.checks if check.answer is cell]
            if own or self.has_tests or flags(cell).get("points", 1) != 1:
                yield from (cell, *(self._check_cell(check, points / len(own)) for check in own))
            else:
                yield flagged(deepcopy(cell), flags(cell)["grade_id"], solution=True, points=points)
            points = 1.0

    def _check_cell(self, check: Proposal, points: float) -> NotebookNode:
        cell, points = new_code_cell(f'check("{check.name}")'), 0 if self.has_tests else points
        return flagged(cell, f"check-{check.name}", locked=True, points=points)

    def _write(self) -> None:
        regions = Regions(self.course.config)
        own = (*regions.solution, *regions.hidden, *regions.scheme)
        words = dict(zip((*SOLUTION, *HIDDEN, *SCHEME), own, strict=True))

        def as_the_course_marks_it(text: str) -> str:
            return re.sub("|".join(words), lambda found: words[found[0]], text)

        cells = [NotebookNode(c, source=as_the_course_marks_it(c.source)) for c in self.cells()]
        files = {n: as_the_course_marks_it(text).encode() for n, text in self.lab.modules.items()}
        notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
        write_files(self.folders[0], files | {f"{self.lab.name}.ipynb": notebook_bytes(notebook)})
        shutil.rmtree(self.folders[1], ignore_errors=True)
        if self.checks:
            write_files(self.folders[1], {"definitions.py": definitions(self.checks).encode()})


def _named(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Gives each cell an id of its own, which is its grade_id too."""
    taken: set[str] = set()
    for cell in cells:
        usual = "question" if is_written(cell) else "given" if flags(cell) else cell.cell_type
        stem = (flags(cell).get("grade_id") or usual)[:55]
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        cell.id = next(name for name in names if name not in taken)
        taken.add(cell.id)
        cell.metadata.get("nbgrader", {})["grade_id"] = cell.id
    return cells


def _calls(cell: NotebookNode, function: str) -> bool:
    name = function.rpartition(".")[2]
    return cell.cell_type == "code" and bool(re.search(rf"(?m)^[^#\n]*\b{name}\(", cell.source))


def _import(check: Proposal) -> str:
    module = flags(check.answer)["grade_id"].removesuffix(".py").removesuffix("/__init__")
    return f"from {module.replace('/', '.')} import {check.name.partition('.')[0]}"
