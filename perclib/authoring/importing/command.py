"""`perclib import`: an assignment from an otter master, an nbgrader source or a worksheet."""

import re
import shutil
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
from perclib.authoring.importing.proposals import (
    Proposal,
    definitions,
    functions_in,
    propose,
    try_out,
)
from perclib.authoring.new import STARTER, new_folders
from perclib.course.answer_modules import module_cell
from perclib.course.folder import Course, write_files
from perclib.course.regions import HIDDEN, PROMPT, SCHEME, SOLUTION, Regions, flags, is_written
from perclib.course.source_notebooks import read_source_notebooks
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import is_test, named_in
from perclib.terminal import say, some_of

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
QUOTED_POINTS = re.compile(r"[(\[](\d+(?:\.\d+)?) *(?:points?|marks?|pts?)\.?[)\]]", re.IGNORECASE)
RELOAD = """# Hand in the .py files that you edit, with this notebook. A change counts once saved.
%load_ext autoreload
%autoreload 2"""


def import_lab(course: Course, file: Path, name: str, answers: Path | None = None) -> None:
    """The assignment is built at once, and removed again if that fails."""
    folders = new_folders(course, name := name.rstrip("/"))
    draft = Draft(course, name, folders, Lab(file, answers, course.directory.ignore))
    try:
        draft.propose_checks()
        draft.build()
    except BaseException as error:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, CourseError):
            cause = str(error).removeprefix("Nothing was written.\n")
            raise CourseError(f"Nothing was imported. {cause}") from error
        raise
    graded = [cell for cell in draft.cells() if flags(cell).get("points")]
    say(f"Imported {file.name} as {name}. Points: {sum(flags(c)['points'] for c in graded):g}.")
    say(f"Answers to mark by hand: {sum(map(is_written, graded))}.")
    if draft.checks:
        say(f"Checks proposed in exercises/{name}: {', '.join(c.name for c in draft.checks)}.")
    if notes := dict.fromkeys(draft.lab.notes):
        say("\n  ".join(["Not carried over, or changed:", *notes]))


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
        self.checks = propose(
            self.lab.cells, self.modules, solutions, self.course.files_beside(self.name)
        )
        self._write()
        catalogue = Catalogue.of(self.course.root, self.name)
        for check in list(self.checks):
            if reason := try_out(check, catalogue):
                self.checks.remove(check)
                self.lab.notes.append(f"No check for {check.name}: {reason}")
        names = (name for module in self.modules for name in functions_in(module.source))
        if left := [name for name in names if name not in catalogue]:
            self.lab.notes.append(
                f"No check for what the notebook never calls: {some_of(left, 5)}."
            )

    def build(self) -> None:
        for tries_left in (2, 1, 0):
            self._write()
            try:
                return build(self.course, self.name)
            except TrialFailed as failure:
                if not failure.free_tests or not tries_left:
                    raise
                self._mend(failure.free_tests)

    def _mend(self, free: list[str]) -> None:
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
        cells, points = [], 1.0
        waiting = [check for check in self.checks if check.answer in self.modules]
        imports = {_import(check) for check in waiting}
        for cell in (*self.lab.cells, None):
            # A check of a module comes before the first cell that calls for it.
            for check in [c for c in waiting if not cell or _calls(cell, c.name)]:
                if imports:
                    cells.append(
                        flagged(
                            new_code_cell("\n".join([RELOAD, *sorted(imports)])),
                            "modules",
                            locked=True,
                        )
                    )
                cells.append(self._check_cell(check, 1))
                waiting.remove(check)
                imports = set()
            if not cell:
                break
            cells.append(cell)
            points = float([points, *QUOTED_POINTS.findall(cell.source)][-1])
            if flags(cell).get("solution"):
                own = [check for check in self.checks if check.answer is cell]
                cells += [self._check_cell(check, points / len(own)) for check in own]
                if not self.has_tests and not own and (points != 1 or not is_written(cell)):
                    cells[-1] = flagged(
                        deepcopy(cell), flags(cell)["grade_id"], solution=True, points=points
                    )
                points = 1.0
        if self.checks:
            start = next(
                c for c in self.course.read(STARTER / "assignment.ipynb").cells if c.id == "perckit"
            )
            cells.insert(next(i for i, c in enumerate(cells) if c.cell_type == "code"), start)
        return _named(cells)

    def _check_cell(self, check: Proposal, points: float) -> NotebookNode:
        cell = new_code_cell(f'check("{check.name}")')
        return flagged(
            cell, f"check-{check.name}", locked=True, points=0 if self.has_tests else points
        )

    def _write(self) -> None:
        regions = Regions(self.course.config)
        words = dict(
            zip(
                (*SOLUTION, *HIDDEN, *SCHEME),
                (*regions.solution, *regions.hidden, *regions.scheme),
                strict=True,
            )
        )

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
