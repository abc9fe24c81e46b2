"""Works out where formats 1 and 2 found the exercises that an assignment's folder did not hold.

An assignment with no folder borrowed from the course's other folders, or else from the installed
lessons. A loose file in exercises/ served every assignment that it suited, and overrode those.
"""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from perckit.checking.expectations.key import BESIDE_NOTEBOOK
from perckit.checking.reading.statements import defined, parse
from perclib.course.folder import Course, template
from perclib.errors import CourseError
from perclib.exercises.cells import ASKED, named_in
from perclib.exercises.loading import LISTING, load_exercises, python_files

LESSONS = "lessons"  # the folder of exercises/ for copies of the installed lessons' exercises


@dataclass(frozen=True)
class Offer:
    """An exercise that could serve, and the source to `reuse` it from."""

    source: str
    needs: list[str]
    first_case: str


Offers = dict[str, Offer]


def installed_lessons() -> dict[str, str]:
    """For "05-beyond-the-line", "lessons/beyond_the_line": format 1 gave its modules such names."""
    names = sorted(file.parent.name for file in template().glob(f"source/*/{BESIDE_NOTEBOOK}"))
    return {name: f"{LESSONS}/{name.partition('-')[2].replace('-', '_')}" for name in names}


def borrowed(course: Course, folder: Path, assignment: str, lenders: list[str]) -> dict[str, str]:
    """The source of each exercise that the assignment asks for, or needs, and lacks."""
    code = _code(course, assignment)
    functions = {name: node for source in code for name, node in defined(source).items()}
    asked = _asked(code)

    def suited(offers: Offers) -> Offers:
        return {n: o for n, o in offers.items() if _suits(functions.get(n), o.first_case)}

    def wanted(offers: Offers) -> set[str]:
        names = set(asked)
        while more := {need for n in names & offers.keys() for need in offers[n].needs} - names:
            names |= more
        return names

    loose = [file.name for file in python_files(folder) if file.name != LISTING]
    has_folder = bool(python_files(folder / assignment))
    if not asked or (has_folder and not loose):
        return {}
    found = _offers(folder, assignment) if has_folder else _installed(assignment, assignment)
    for file in sorted(loose, key=lambda file: _is_named_for(file, assignment)):
        offers = _offers(folder, file)
        owners = [other for other in course.assignments() if _is_named_for(file, other)]
        if assignment not in owners:
            theirs = [_code(course, other) for other in owners if other not in installed_lessons()]
            taken = set().union(*map(_asked, theirs))
            overrides = suited(offers).keys() - taken
            offers = {n: offer for n, offer in offers.items() if n not in found or n in overrides}
        found |= offers

    def lent() -> Iterator[list[Offers]]:
        yield [_offers(folder, lender) for lender in lenders]
        yield [_installed(lesson, source) for lesson, source in installed_lessons().items()]

    if not has_folder and wanted(found) - found.keys():
        for group in lent():
            for offers in sorted(map(suited, group), key=lambda offers: -len(asked & set(offers))):
                found = offers | found
    return {n: o.source for n, o in found.items() if n in wanted(found) and o.source != assignment}


def _code(course: Course, assignment: str) -> list[str]:
    with suppress(CourseError):  # a damaged draft is not to hold up the other assignments
        cells = [cell for path in course.notebooks(assignment) for cell in course.read(path).cells]
        return [cell.source for cell in cells if cell.cell_type == "code"]
    return []


def _asked(code: list[str]) -> set[str]:
    # Without perckit or perclib, a function called `check` is the author's own.
    ours = code if any(re.search("perckit|perclib", source) for source in code) else []
    return {name for source in ours for name in (*named_in(source), *ASKED.findall(source))}


def _offers(folder: Path, source: str) -> Offers:
    return {
        each.name: Offer(source, list(each.needs), each.cases[0].code if each.cases else "")
        for each in load_exercises(folder, source)
    }


def _installed(lesson: str, source: str) -> Offers:
    """Read from the lesson's keys, since to load its exercises may be to need torch."""
    file = template() / "source" / lesson / BESIDE_NOTEBOOK
    keys = json.loads(file.read_bytes())["exercises"] if file.is_file() else []
    return {key["name"]: Offer(source, key["needs"], key["cases"][0]["code"]) for key in keys}


def _is_named_for(file: str, assignment: str) -> bool:
    """As distance.py is for 06-distance."""
    names = (assignment, re.sub(r"^\d+[-_]", "", assignment))
    stem = file.removesuffix(".py")
    return stem.replace("_", "-").lower() in (name.replace("_", "-").lower() for name in names)


def _suits(function: ast.stmt | None, case: str) -> bool:
    """Whether the notebook's function could take the case's calls of it."""
    if not isinstance(function, ast.FunctionDef) or function.decorator_list:
        return True
    takes = function.args
    positional = len(takes.posonlyargs) + len(takes.args)
    counts = range(positional - len(takes.defaults), positional + len(takes.kwonlyargs) + 1)
    return bool(takes.vararg or takes.kwarg) or all(
        "*" in ast.unparse(call) or len(call.args) + len(call.keywords) in counts
        for call in ast.walk(parse(case))
        if isinstance(call, ast.Call) and ast.unparse(call.func) == function.name
    )
