"""The public keys that a student's `check` reads, and where each belongs."""

from dataclasses import dataclass, replace
from pathlib import Path

from perckit.checking.key import BESIDE_NOTEBOOK, Key, dumps
from perclib.exercises.catalogue import Catalogue
from perclib.folder import Course
from perclib.grading.running.stored_keys import hidden_key


@dataclass(frozen=True)
class KeyFiles:
    stored: dict[Path, bytes]  # outside release/ and solutions/
    beside_notebooks: dict[str, bytes]  # for exercises that perckit does not know
    for_trial: dict[str, bytes]  # all of them, so that a trial never reads a stale key


def key_files(
    course: Course, assignment: str, names: list[str], catalogue: Catalogue, store: Path | None
) -> KeyFiles:
    """The grader's keys are left in the folder `store`, if there is one, to start it sooner."""
    needed = [need.name for name in names for need in catalogue.needs(name)]
    keys = {
        name: _public(hidden_key(catalogue, name, store)) if store else catalogue.key(name)
        for name in dict.fromkeys([*names, *needed])
    }
    shipped = Catalogue.of()
    own = [name for name in keys if not _ships(name, catalogue, shipped)]

    stored: dict[Path, bytes] = {}
    beside: dict[str, bytes] = {}
    in_source = course.path("source", assignment, BESIDE_NOTEBOOK)
    if own or in_source.exists():
        # Kept in source/ too, so that `nbgrader generate_assignment` releases it.
        stored[in_source] = beside[BESIDE_NOTEBOOK] = _file([keys[name] for name in own])
    packaged = [
        shipped.key(name) if name in own else keys[name] for name in names if name in shipped
    ]
    if packaged and (course.root / "perckit" / "checking").is_dir():
        # This course is perclib's own repository.
        stored[course.root / "perckit" / "keys" / f"{assignment}.json"] = _file(packaged)
    return KeyFiles(stored, beside, {BESIDE_NOTEBOOK: _file(list(keys.values()))} if keys else {})


def _public(key: Key) -> Key:
    mistakes = [replace(m, observations=m.observations[: key.shown]) for m in key.mistakes]
    return replace(key, cases=key.cases[: key.shown], mistakes=mistakes)


def _ships(name: str, catalogue: Catalogue, shipped: Catalogue) -> bool:
    involved = [catalogue[name], *catalogue.needs(name)]
    return all(shipped.get(exercise.name) is exercise for exercise in involved)


def _file(keys: list[Key]) -> bytes:
    return dumps(keys).encode()
