"""The grader's keys, kept between runs: making one runs every known mistake on every case."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import perckit
import perclib
from perckit.checking.expectations.key import Key, dumps, loads
from perclib.course.folder import Course, files_in, write_files
from perclib.exercises.catalogue import Catalogue

LIBRARIES = ("matplotlib", "numpy", "pandas", "scikit-learn", "scipy", "sympy", "torch")


@contextmanager
def key_store(course: Course, dry_run: bool) -> Iterator[Path]:
    """The folder of a course's keys or, for a command that must write nothing, a copy of it."""
    if not dry_run:
        yield course.key_store
        return
    with tempfile.TemporaryDirectory() as copy:
        write_files(Path(copy), files_in(course.key_store, ["tmp*"]))  # not one half-written
        yield Path(copy)


def hidden_key(catalogue: Catalogue, name: str, store: Path | None) -> Key:
    """From the folder `store` if it holds this very key; otherwise made, and left there."""
    if store is None:
        return catalogue.key(name, hidden=True)
    definitions = catalogue.fingerprint(name)
    digest = hashlib.sha256(repr([definitions, _engine_versions()]).encode()).hexdigest()
    file = store / f"{name}-{digest[:32]}.json"
    with suppress(OSError, ValueError, LookupError, TypeError):
        return loads(file.read_bytes())[0]

    key = catalogue.key(name, hidden=True)
    with suppress(OSError):
        store.mkdir(parents=True, exist_ok=True)
        for outdated in store.glob(f"{name}-{'?' * 32}.json"):  # not those of "name-2"
            outdated.unlink()
        with tempfile.NamedTemporaryFile(dir=store, delete=False) as unfinished:
            unfinished.write(dumps([key]).encode())
        Path(unfinished.name).replace(file)
    return key


@cache
def _engine_versions() -> list[str]:
    """A key is made afresh when our code or a library changes."""
    ours = Path(perclib.__file__).parent
    folders = (Path(perckit.__file__).parent, ours / "reference", ours / "exercises")
    files = sorted(file for folder in folders for file in folder.rglob("*.py"))
    found = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            found.append(version(library))
    return found
