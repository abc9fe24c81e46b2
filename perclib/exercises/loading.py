"""Run the Python files of an exercises/ folder, and gather what they define."""

import hashlib
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

from perclib.errors import CourseError
from perclib.exercises.definition import Exercise

OWN_EXERCISES = "exercises"


def load_module(root: Path, name: str) -> ModuleType:
    """For example "01-intro.loops", from the course at `root`. Relative imports work."""
    folder = root / OWN_EXERCISES
    files = [(str(file), file.read_bytes()) for file in sorted(folder.rglob("*.py"))]
    # Named by its contents, so that two courses, or two versions of one, never share a module.
    package = f"course_exercises_{hashlib.sha256(repr(files).encode()).hexdigest()[:16]}"
    sys.modules.setdefault(package, ModuleType(package)).__path__ = [str(folder)]
    return import_module(f"{package}.{name}")


def of_assignment(root: Path, assignment: str) -> list[Exercise]:
    if not (root / OWN_EXERCISES / assignment / "__init__.py").is_file():
        return []
    try:
        return list(load_module(root, assignment).EXERCISES)
    except Exception as error:
        raise CourseError(
            f"{OWN_EXERCISES}/{assignment} must define a list EXERCISES, but gave {error!r}."
        ) from error
