"""Run the Python files of an exercises/ folder, and gather what they define."""

import hashlib
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from perclib.course.folder import Course, template
from perclib.errors import CourseError
from perclib.exercises.definition import Exercise

OWN_EXERCISES = "exercises"
LISTING = "__init__.py"


def has_folder(root: Path, assignment: str) -> bool:
    return any((root / OWN_EXERCISES / assignment).glob("[!.]*.py"))


def folders(root: Path) -> list[str]:
    """The assignments that have a folder. Any other folder holds what they share."""
    found = {file.parent.name for file in (root / OWN_EXERCISES).glob("[!.]*/[!.]*.py")}
    if root == template():
        return sorted(name for name in found if (root / OWN_EXERCISES / name / LISTING).is_file())
    return sorted(found & set(Course(root).assignments()))


def of_assignment(root: Path, assignment: str) -> list[Exercise]:
    """Those that the folder's __init__.py lists or, without one, those of all its files."""
    folder = root / OWN_EXERCISES / assignment
    if (listing := folder / LISTING).is_file():
        with _blamed_on(listing, root):
            if hasattr(module := _import(root, [assignment]), "EXERCISES"):
                return _exercises_in(module)
    found: list[Exercise] = []
    for file in sorted(folder.glob("[!.]*.py")):
        with _blamed_on(file, root):
            parts = [assignment] if file == listing else [assignment, file.stem]
            found += _exercises_in(_import(root, parts))
    return found


def load_module(root: Path, name: str) -> ModuleType:
    """For example "01-intro.loops", from the course at `root`. Relative imports work."""
    is_folder = (root / OWN_EXERCISES / name).is_dir()
    return _import(root, [name] if is_folder else name.rsplit(".", 1))


def files_to_grade(root: Path, assignment: str) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """What another machine needs of the course's exercises/, and of the template's."""
    own = _files(root)
    imports_lessons = any(re.search(rb"exercises(\.| import )lessons", c) for c in own.values())
    borrows = imports_lessons or not has_folder(root, assignment)
    return own, _files(template()) if borrows else {}


def loose_files(root: Path) -> list[Path]:
    return sorted((root / OWN_EXERCISES).glob("[!.]*.py"))


def of_file(file: Path) -> list[Exercise]:
    """Those of a loose file."""
    with _blamed_on(file, root := file.parent.parent):
        module = _import(root, [file.stem])
        if not (exercises := _exercises_in(module)) and not hasattr(module, "EXERCISES"):
            raise LookupError("there is none")
        return exercises


def _exercises_in(module: ModuleType) -> list[Exercise]:
    if not hasattr(module, "EXERCISES"):
        return [value for value in vars(module).values() if isinstance(value, Exercise)]
    listed = list(module.EXERCISES)
    if others := [entry for entry in listed if not isinstance(entry, Exercise)]:
        raise TypeError(f"{others[0]!r} is not an Exercise")
    return listed


@contextmanager
def _blamed_on(file: Path, root: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [
            f" at {Path(frame.filename).name}, line {frame.lineno}"
            for frame in frames
            if Path(frame.filename).is_relative_to(root.absolute() / OWN_EXERCISES)
        ]
        raise CourseError(
            f"{file.relative_to(root).as_posix()} must define a list EXERCISES, "
            f"but gave {error!r}{''.join(places[-1:])}."
        ) from error


def _files(root: Path) -> dict[str, bytes]:
    folder = root / OWN_EXERCISES
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if not any(part.startswith((".", "__pycache__")) for part in path.parts)
    }


def _import(root: Path, parts: list[str]) -> ModuleType:
    folder = root.absolute() / OWN_EXERCISES
    # Named by its contents, so that two courses, or two versions of one, never share a module.
    contents = repr([str(folder), _files(root)]).encode()
    package = f"course_exercises_{hashlib.sha256(contents).hexdigest()[:16]}"
    if package not in sys.modules:
        invalidate_caches()
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(folder)]
    # Bytecode would litter the course, and would miss a second edit within one second.
    sys.dont_write_bytecode, before = True, sys.dont_write_bytecode
    try:
        return import_module(".".join([_top(package, folder, parts[0]), *parts[1:]]))
    finally:
        sys.dont_write_bytecode = before


def _top(package: str, folder: Path, name: str) -> str:
    """The module for a folder or file of exercises/, whose name may hold a dot: "hw1.2"."""
    module = f"{package}.{name.replace('.', '․')}"
    if "." in name and module not in sys.modules:
        files = [folder / name / "__init__.py", folder / f"{name}.py"]
        specs = (spec_from_file_location(module, file) for file in files if file.is_file())
        spec = next(specs, None) or ModuleSpec(module, None)
        if (folder / name).is_dir():
            spec.submodule_search_locations = [str(folder / name)]
        sys.modules[module] = module_from_spec(spec)
        try:
            if spec.origin and spec.loader:
                spec.loader.exec_module(sys.modules[module])
        except BaseException:
            del sys.modules[module]
            raise
    return module
