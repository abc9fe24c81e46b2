"""Type an answer into a released stub, and check it as a student would."""

import re
from functools import cache
from pathlib import Path
from textwrap import indent

import nbformat

from perckit.checking.expectations.key import loads
from perckit.checking.tutor import examine
from perclib.exercises.catalogue import Catalogue

RELEASE = Path(__file__).parents[2] / "release"
GAP = re.compile(r"^( *)raise NotImplementedError\(\)", re.MULTILINE)


@cache
def keys():
    """Of all the lessons, whose exercises have different names."""
    return {key.name: key for f in RELEASE.glob("*/checks.json") for key in loads(f.read_bytes())}


@cache
def catalogue():
    lessons = (Catalogue.of(RELEASE.parent, lesson.name) for lesson in sorted(RELEASE.iterdir()))
    return Catalogue(exercise for lesson in lessons for exercise in lesson.values())


@cache
def stubs(lesson):
    (path,) = (RELEASE / lesson).glob("*.ipynb")
    cells = nbformat.read(path, as_version=4).cells
    return {cell.id.removeprefix("answer-"): cell.source for cell in cells}


def check(lesson, name, *gaps, after=""):
    """The verdict with each gap filled in turn. `after` is a cell that is run afterwards."""
    typed = iter(gaps)
    answer = GAP.sub(lambda gap: indent(next(typed), gap[1]), stubs(lesson)[name])
    return examine(keys()[name], keys(), catalogue().namespace(name, f"{answer}\n{after}"))
