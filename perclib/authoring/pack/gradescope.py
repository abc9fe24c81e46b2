"""A Gradescope autograder: its scripts, one assignment, and perclib itself."""

import json
import sys
from importlib.metadata import requires, version
from pathlib import Path

from nbgrader.preprocessors import IncludeHeaderFooter, InstantiateTests

import perckit
import perclib
from perclib.authoring.pack.archive import TEXTS, files_under
from perclib.authoring.pack.imports import imported_by, libraries
from perclib.course.folder import Course
from perclib.exercises.loading import OWN_EXERCISES, exercises_folder


def autograder(course: Course, assignment: str) -> dict[str, bytes]:
    needed = [each for each in requires("perclib") or [] if "extra ==" not in each]
    used = libraries(imported_by(course, assignment, hidden_tests=True))
    needed += used
    # The releases that the lessons were built with, less a build tag such as +cpu.
    pins = [f"{name}=={version(name).partition('+')[0]}\n" for name in sorted({"numpy", *used})]
    project = (TEXTS / "perclib.toml").read_text("utf-8").replace("VERSION", version("perclib"))
    minor = sys.version_info.minor
    return {
        "setup.sh": (TEXTS / "setup.sh").read_bytes(),
        "run_autograder": (TEXTS / "run_autograder").read_bytes(),
        "constraints.txt": "".join(pins).encode(),
        "python-version.txt": f">=3.{minor}.1,<3.{minor + 1}\n".encode(),
        "package/pyproject.toml": f"{project}dependencies = {json.dumps(needed)}\n".encode(),
        **files_under(Path(perclib.__file__).parent, "package/perclib", ["template"]),
        **files_under(Path(perckit.__file__).parent, "package/perckit"),
        **files_under(exercises_folder(course.root), f"course/{OWN_EXERCISES}", [".*"]),
        **{f"course/{name}": (course.root / name).read_bytes() for name in _shared(course)},
        **files_under(
            course.path("source", assignment),
            f"course/{course.directory.source_directory}/{assignment}",
            course.directory.ignore,
        ),
    }


def _shared(course: Course) -> list[str]:
    """The course's settings, the modules beside them, and what nbgrader puts into notebooks."""
    frame, tests = IncludeHeaderFooter(config=course.config), InstantiateTests(config=course.config)
    named = [course.root / name for name in (frame.header, frame.footer, tests.autotest_filename)]
    files = [file for file in (*course.root.glob("*.py"), *named) if file.is_file()]
    return [f.relative_to(course.root).as_posix() for f in files if f.is_relative_to(course.root)]
