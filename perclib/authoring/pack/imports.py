"""Which libraries an assignment needs, and whether it needs perckit's subject."""

import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import packages_distributions

from nbgrader.utils import is_solution
from packaging.utils import canonicalize_name

from perckit.checking.expectations.key import BESIDE_NOTEBOOK, loads
from perckit.checking.reading.statements import parse
from perckit.checking.running.cases import LIBRARIES, compiled
from perclib.course.answer_modules import text_of
from perclib.course.folder import Course
from perclib.course.kit_imports import SUBJECT, imports_in, in_kit, reached
from perclib.course.source_notebooks import read_source_notebooks
from perclib.terminal import warn

# These come with a notebook's kernel, or belong to one kind of it.
GIVEN = {"perckit", "perclib", "IPython", "traitlets", "google", *sys.stdlib_module_names}

_distributions = cache(packages_distributions)


def imported_by(course: Course, assignment: str, hidden_tests: bool = False) -> set[str]:
    """The dotted names that its notebooks, model answers, its checks and its modules import."""
    folder = course.path("source" if hidden_tests else "release", assignment)
    modules = sorted(folder.rglob("*.py"))
    code = [text_of(module.read_bytes()) for module in modules]
    for source in read_source_notebooks(course, assignment):
        cells = [*source.released.cells]
        cells += [cell for cell in source.solved.cells if hidden_tests or is_solution(cell)]
        code += [cell.source for cell in cells if cell.cell_type == "code"]
    own = {path.stem for path in (*folder.iterdir(), *modules)}
    cases = _cases(course, assignment)
    # A case may use NumPy and torch without an import.
    names = {LIBRARIES[name] for case in cases for name in compiled(case).used & LIBRARIES.keys()}
    names |= {name for text in (*code, *cases) for name in imports_in(parse(text))}
    return {name for name in names if name.partition(".")[0] not in own}


def libraries(names: Iterable[str]) -> list[str]:
    """What pip must install so that these imports, and calls of what they import, work."""
    needed = set()
    for module in sorted({name.partition(".")[0] for name in reached(names)} - GIVEN):
        if found := _distributions().get(module):
            needed.add(canonicalize_name(found[0]))
        else:
            warn(f"`{module}` is imported but not installed here, so it was left out.")
    return sorted(needed)


def uses_subject(names: Iterable[str]) -> bool:
    """Whether any of these imports is of perckit's data, plots or widgets."""
    return any(file.is_relative_to(SUBJECT) for name in names for file, _ in in_kit(name))


def _cases(course: Course, assignment: str) -> list[str]:
    """The code that the students' checks run."""
    file = course.path("release", assignment, BESIDE_NOTEBOOK)
    keys = loads(file.read_bytes()) if file.is_file() else []
    return [case.code for key in keys for case in (*key.cases, *key.steps)]
