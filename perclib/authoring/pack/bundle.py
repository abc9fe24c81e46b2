"""What students get: the released notebooks and perckit, in a zip that pip can also install."""

from importlib.metadata import version
from pathlib import Path

import perckit
from perclib.authoring.build.products import Products, notebook_bytes
from perclib.authoring.pack.archive import TEXTS, tree
from perclib.errors import CourseError
from perclib.folder import Course, template
from perclib.source_notebooks import read_source_notebooks

BUNDLE = "perceptron-lessons"  # the first cell of every lesson names it


def bundle(course: Course, assignments: list[str]) -> dict[str, bytes]:
    project = (TEXTS / "perckit.toml").read_text("utf-8").replace("VERSION", version("perclib"))
    files = tree(Path(perckit.__file__).parent, f"{BUNDLE}/perckit") | {
        f"{BUNDLE}/README.md": (TEXTS / "start.md").read_bytes(),
        f"{BUNDLE}/environment.yml": (TEXTS / "environment.yml").read_bytes(),
        f"{BUNDLE}/pyproject.toml": project.encode(),
        f"{BUNDLE}/LICENSE": (template() / "LICENSE").read_bytes(),
    }
    for assignment in assignments:
        _require_current_release(course, assignment)
        released = course.path("release", assignment)
        files |= tree(released, f"{BUNDLE}/{assignment}", course.directory.ignore)
    return files


def _require_current_release(course: Course, assignment: str) -> None:
    """An edited release may hold the answers that the instructor typed while trying it."""
    expected = Products(course.directory.ignore)
    folder = course.path("release", assignment)
    for source in read_source_notebooks(course, assignment):
        expected.files[folder / f"{source.id}.ipynb"] = notebook_bytes(source.released)
    if expected.stale() or set(folder.glob("*.ipynb")) - set(expected.files):
        raise CourseError(
            f"The release of {assignment} is missing, or is not what source/ makes. "
            "Run `perclib build` first."
        )
