"""Runs the Python files of a course's exercises/ folder, and gathers the exercises they define."""

import hashlib
import sys
import traceback
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from perclib.course.folder import files_in
from perclib.errors import CourseError
from perclib.exercises.definition import Exercise

OWN_EXERCISES = "exercises"
LISTING = "__init__.py"

# By the root of a read-only course: the migrated copy that serves in place of its exercises/.
COPIES: dict[Path, Path] = {}


def exercises_folder(root: Path) -> Path:
    return COPIES.get(root.resolve(), root.absolute() / OWN_EXERCISES)


def python_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.py"))


def load_exercises(folder: Path, source: str) -> list[Exercise]:
    """The exercises of `source`, which is the path of a file or a folder within `folder`.

    A list EXERCISES, in the file or in the folder's __init__.py, says which they are.
    """
    files = python_files(folder / source)
    if not files and not (folder / source).is_file():
        return []
    names = vars(load_module(folder, source))
    if "EXERCISES" not in names:
        parts = [load_exercises(folder, f"{source}/{f.name}") for f in files if f.name != LISTING]
        own = [value for value in names.values() if isinstance(value, Exercise)]
        return [*own, *(exercise for part in parts for exercise in part)]
    listed = names["EXERCISES"]
    if not isinstance(listed, list | tuple) or not all(isinstance(e, Exercise) for e in listed):
        raise CourseError(f"In {OWN_EXERCISES}/{source}, EXERCISES must be a list of exercises.")
    return list(listed)


def reuse(source: str, *names: str) -> list[Exercise]:
    """Exercises from another folder or file of exercises/: those that are named, or else all.

    For example, `EXERCISES = reuse("week-1", "distance", "nearest")`.
    """
    package = sys.modules[sys._getframe(1).f_globals["__name__"].partition(".")[0]]
    found = {each.name: each for each in load_exercises(Path(package.__path__[0]), source)}
    if missing := [name for name in names if name not in found]:
        raise LookupError(f"{source} has no exercise {missing[0]}")
    return [found[name] for name in names or found]


def load_module(folder: Path, source: str) -> ModuleType:
    """Import a module of `folder`, such as "01-intro/loops.py". Relative imports work in it."""
    # Named by its contents, so that two courses, or two versions of one, never share a module.
    contents = repr([folder, files_in(folder, [".*", "__pycache__"])]).encode()
    name = f"course_exercises_{hashlib.sha256(contents).hexdigest()[:16]}"
    invalidate_caches()
    # Bytecode would litter the course, and would miss a second edit within one second.
    sys.dont_write_bytecode, before = True, sys.dont_write_bytecode
    try:
        module, path = _imported(name, folder), folder
        for part in source.split("/"):
            path = path / part
            # A module's name cannot hold the dot of "hw1.2", nor be that of a folder beside it.
            stem = part if path.with_suffix("").is_dir() else part.removesuffix(".py")
            name = f"{name}.{stem.replace('.', '․')}"
            module = _imported(name, path)
        return module
    except CourseError:
        raise
    except Exception as error:
        raise CourseError(_where_it_failed(error, folder, source)) from error
    finally:
        sys.dont_write_bytecode = before


def _imported(name: str, path: Path) -> ModuleType:
    if name not in sys.modules:
        file = path / LISTING if path.is_dir() and "." in name else path
        if not (spec := spec_from_file_location(name, file) if file.is_file() else None):
            spec = ModuleSpec(name, None)
            spec.submodule_search_locations = [str(path)]
        sys.modules[name] = module = module_from_spec(spec)
        try:
            if spec.origin and spec.loader:
                spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _where_it_failed(error: Exception, folder: Path, source: str) -> str:
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    ours = [
        f"{Path(file).relative_to(folder).as_posix()}, line {line}"
        for file, line in places
        if Path(file).is_relative_to(folder)
    ]
    return f"{OWN_EXERCISES}/{[source, *ours][-1]}: {explained(error)}"


def explained(error: Exception) -> str:
    """An error in the instructor's code, as the end of a message."""
    if isinstance(error, ModuleNotFoundError) and "." not in (error.name or "."):
        return f"it needs the library {error.name}, which is not installed."
    return f"it gives {error!r}."
