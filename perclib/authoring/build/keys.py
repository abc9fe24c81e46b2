"""The public keys that a student's `check` reads, and where they belong."""

from collections.abc import Sequence
from pathlib import Path

from perckit.checking.key import BESIDE_NOTEBOOK
from perckit.checking.key_files import key_file_text
from perclib.authoring.build.editions import Editions
from perclib.course.folder import Course
from perclib.exercises.catalogue import Catalogue
from perclib.grading.running.stored_keys import hidden_key


def made_key_file(
    names: list[str], catalogue: Catalogue, notebooks: Sequence[Editions], store: Path
) -> bytes:
    """The grader's keys are left in the folder `store`, to start it sooner."""
    needed = [need.name for name in names for need in catalogue.needs(name)]
    keys = [
        hidden_key(catalogue, name, store).public() for name in dict.fromkeys([*names, *needed])
    ]
    cells = (cell for each in notebooks for cell in each.release.cells)
    return key_file_text(keys, (c.source for c in cells if c.cell_type == "code")).encode()


def key_places(course: Course, assignment: str) -> list[Path]:
    """Outside release/ and solutions/. From source/, nbgrader's own commands release it."""
    places = [course.path("source", assignment, BESIDE_NOTEBOOK)]
    # A course that holds perckit itself ships its keys in it.
    if (kit := course.root / "perckit" / "keys").is_dir():
        places.append(kit / f"{assignment}.json")
    return places


def key_file(course: Course, assignment: str) -> bytes | None:
    """As the last build released it."""
    file = course.path("release", assignment, BESIDE_NOTEBOOK)
    return file.read_bytes() if file.is_file() else None
