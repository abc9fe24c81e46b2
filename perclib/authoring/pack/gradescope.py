"""A Gradescope autograder: its scripts, one assignment, and perclib itself."""

import json
from importlib.metadata import requires, version
from pathlib import Path

import perckit
import perclib
from perclib.authoring.pack.archive import TEXTS, tree
from perclib.exercises.loading import OWN_EXERCISES
from perclib.folder import CONFIG_FILE, Course


def autograder(course: Course, assignment: str) -> dict[str, bytes]:
    source = course.path("source", assignment)
    needed = [each for each in requires("perclib") or [] if "extra ==" not in each]
    project = (TEXTS / "perclib.toml").read_text("utf-8").replace("VERSION", version("perclib"))
    return {
        "setup.sh": (TEXTS / "setup.sh").read_bytes(),
        "run_autograder": (TEXTS / "run_autograder").read_bytes(),
        # The release that the lessons were built with, less a build tag such as +cpu.
        "constraints.txt": f"torch=={version('torch').partition('+')[0]}\n".encode(),
        "package/pyproject.toml": f"{project}dependencies = {json.dumps(needed)}\n".encode(),
        **tree(Path(perclib.__file__).parent, "package/perclib", ["template"]),
        **tree(Path(perckit.__file__).parent, "package/perckit"),
        f"course/{CONFIG_FILE}": (course.root / CONFIG_FILE).read_bytes(),
        **tree(course.root / OWN_EXERCISES, f"course/{OWN_EXERCISES}"),
        **tree(
            source,
            f"course/{course.directory.source_directory}/{assignment}",
            course.directory.ignore,
        ),
    }
