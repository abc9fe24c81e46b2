"""Which definitions an assignment gets. A name such as "predict" belongs to its assignment.

They come from exercises/ASSIGNMENT/. A loose file in exercises/ serves every assignment that it
suits. An assignment with no folder, as in a course of format 1, borrows what it asks for from the
course's other folders, or else from the template's.
"""

import ast
import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from perckit.checking.statements import defined, parse
from perclib.course.folder import Course, template
from perclib.course.regions import Regions
from perclib.exercises.cells import named_in
from perclib.exercises.definition import Exercise
from perclib.exercises.loading import folders, has_folder, loose_files, of_assignment, of_file
from perclib.exercises.model_answers import with_model, with_stub

if TYPE_CHECKING:
    from nbformat import NotebookNode


def everything(root: Path | None) -> list[Exercise]:
    """Of every assignment at once. Of two with one name, the later counts."""
    roots = [template(), *([root] if root else [])]
    found = [each for at in roots for name in folders(at) for each in of_assignment(at, name)]
    return [*found, *(each for file in loose_files(roots[-1]) for each in of_file(file))]


class Lookup:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.root, self.assignment = course, course.root, assignment

    def exercises(self) -> list[Exercise]:
        has_own = has_folder(self.root, self.assignment)
        own = of_assignment(self.root, self.assignment) if has_own else self._borrowed()
        found = self._overridden({each.name: each for each in own})
        regions = Regions(self.course.config)
        stubbed = (with_stub(each, self._notebooks, regions) for each in found.values())
        return [e if e.model is None else with_model(e, self._notebooks, found) for e in stubbed]

    def _overridden(self, own: dict[str, Exercise]) -> dict[str, Exercise]:
        """A file that is named for this assignment has the last word."""
        found = dict(own)
        files = sorted(loose_files(self.root), key=lambda f: _is_named_for(f, self.assignment))
        for file in files:
            for exercise in of_file(file):
                if exercise.name not in found or self._overrides(exercise, file):
                    found[exercise.name] = exercise
        return found

    def _overrides(self, exercise: Exercise, file: Path) -> bool:
        if _is_named_for(file, self.assignment):
            return True
        others = set(self.course.assignments()) - set(folders(template()))
        owners = [Lookup(self.course, name) for name in others if _is_named_for(file, name)]
        return self._suits(exercise) and not any(exercise.name in each._asked for each in owners)

    def _borrowed(self) -> list[Exercise]:
        """No more than is needed, since to load a folder may be to import torch."""
        found = {each.name: each for each in of_assignment(template(), self.assignment)}
        for root in (self.root, template()):
            if self._missing(self._overridden(found)):
                lenders = [of_assignment(root, name) for name in folders(root)]
                suited = [{e.name: e for e in lender if self._suits(e)} for lender in lenders]
                for lent in sorted(suited, key=lambda lent: -len(lent.keys() & self._asked)):
                    found = lent | found
        return list(found.values())

    def _missing(self, found: dict[str, Exercise]) -> set[str]:
        suited = {name for name, exercise in found.items() if self._suits(exercise)}
        needs = {need for name in suited for need in found[name].needs}
        return (self._asked | needs) - suited

    def _suits(self, exercise: Exercise) -> bool:
        """Unless the notebook's function of that name could not take the first case's call."""
        function = self._definitions.get(exercise.name)
        if not isinstance(function, ast.FunctionDef) or function.decorator_list:
            return True
        calls = [
            node
            for case in exercise.cases[:1]
            for node in ast.walk(parse(case.code))
            if isinstance(node, ast.Call) and ast.unparse(node.func) == exercise.name
        ]
        return all(_takes(function.args, call) for call in calls)

    @cached_property
    def _notebooks(self) -> "dict[str, NotebookNode]":
        return {p.stem: self.course.read(p) for p in self.course.notebooks(self.assignment)}

    @cached_property
    def _code(self) -> list[str]:
        cells = (cell for notebook in self._notebooks.values() for cell in notebook.cells)
        return [cell.source for cell in cells if cell.cell_type == "code"]

    @cached_property
    def _asked(self) -> set[str]:
        return {name for source in self._code for name in named_in(source)}

    @cached_property
    def _definitions(self) -> dict[str, ast.stmt]:
        return {name: node for source in self._code for name, node in defined(source).items()}


def _is_named_for(file: Path, assignment: str) -> bool:
    """As distance.py is for 06-distance."""
    names = (assignment, re.sub(r"^\d+[-_]", "", assignment))
    return file.stem.replace("_", "-").lower() in (n.replace("_", "-").lower() for n in names)


def _takes(parameters: ast.arguments, call: ast.Call) -> bool:
    is_unpacked = any(isinstance(each, ast.Starred) for each in call.args)
    if (
        parameters.vararg
        or parameters.kwarg
        or is_unpacked
        or not all(k.arg for k in call.keywords)
    ):
        return True
    positional = len(parameters.posonlyargs) + len(parameters.args)
    given = len(call.args) + len(call.keywords)
    return positional - len(parameters.defaults) <= given <= positional + len(parameters.kwonlyargs)
