"""A course folder: where nbgrader keeps things, as its nbgrader_config.py says."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Literal
from urllib.parse import unquote

from perclib.errors import CourseError

if TYPE_CHECKING:
    from nbformat import NotebookNode
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config import Config

CONFIG_FILE = "nbgrader_config.py"
TIMESTAMP_FILE = "timestamp.txt"
RELEASE_LIST = "release.txt"  # beside the notebooks: files to release though no cell needs them
NBGRADER_SCHEMA = 3
GRADED_CELL = re.compile(rb'"(grade|solution|task)":\s*true')

Step = Literal["source", "release", "solution", "submitted", "autograded", "feedback"]


def put_scripts_on_path() -> None:
    """Let nbgrader find `alembic` in an environment that is not activated."""
    scripts = sysconfig.get_path("scripts")
    path = os.environ.get("PATH", os.defpath)
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = scripts + os.pathsep + path


def template() -> Path:
    """The course that `perclib init` copies. In a checkout, that is the repository itself."""
    package = Path(__file__).parents[1]
    return package / "template" if (package / "template").is_dir() else package.parent


def paths_in(folder: Path, ignore: Sequence[str] = ()) -> Iterator[Path]:
    """Every file below `folder`, less the files and folders whose names match `ignore`.

    nbgrader's `find_all_files` reads the folder's own path as a pattern, and so ignores nothing
    in a folder such as "Teaching [2027]".
    """
    for path in sorted(folder.glob("*")):
        if not any(fnmatch(path.name, pattern) for pattern in ignore):
            if path.is_file():
                yield path
            elif not path.is_symlink():
                yield from paths_in(path, ignore)


def files_in(folder: Path, ignore: Sequence[str] = ()) -> dict[str, bytes]:
    """The contents of `paths_in`, by relative path."""
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths_in(folder, ignore)}


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@contextmanager
def scratch_folder(folder: Path) -> Iterator[Path]:
    """`folder`, empty, for as long as it is needed. Only one command at a time may use it."""
    shutil.rmtree(folder, ignore_errors=True)  # what a run that was killed has left
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_whole(path: Path, content: bytes) -> None:
    """Writes a file atomically. The next writer takes over the draft of one that was killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_notebook(path: Path, name: str) -> NotebookNode:
    import nbformat

    try:
        notebook: NotebookNode = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    except Exception as error:  # nbformat has no one error for a damaged file
        raise CourseError(f"{name} cannot be read as a notebook: {error}") from error
    return notebook


def _uses(notebook_json: str, other: str) -> bool:
    """Whether a notebook runs, opens, imports or links to the one that is called `other`."""
    name = re.escape(other)
    ways = rf"""(%run |["'(/]){name}\.ipynb|(%run|import|from) ([\w.]*[./])?{name}(?![\w-])"""
    return bool(re.search(ways, notebook_json))


@dataclass(frozen=True)
class Course:
    """The folder that holds nbgrader_config.py."""

    root: Path
    dry_run: bool = False  # the command has promised to change nothing, so it may not migrate

    @classmethod
    def around(cls, folder: Path, dry_run: bool = False) -> Course:
        """The course that `folder` lies in."""
        folder = folder.resolve()
        for root in (folder, *folder.parents):
            if (root / CONFIG_FILE).is_file():
                return cls(root, dry_run)
        raise CourseError(
            f"{folder} is not in a course folder: there is no {CONFIG_FILE} here or above. "
            "Change to your course, or make one with `perclib init DIR`."
        )

    @cached_property
    def config(self) -> Config:
        from traitlets.config.loader import Config, PyFileConfigLoader

        loader = PyFileConfigLoader(str(self.root.absolute() / CONFIG_FILE))
        try:
            # nbgrader itself needs no such file.
            config = loader.load_config() if (self.root / CONFIG_FILE).exists() else Config()
        except Exception as error:
            raise CourseError(f"{CONFIG_FILE} cannot be loaded: {error}") from error
        config.CourseDirectory.root = str(self.root)
        return config

    @cached_property
    def directory(self) -> CourseDirectory:
        from nbgrader.coursedir import CourseDirectory

        return CourseDirectory(config=self.config)

    def path(self, step: Step, *parts: str) -> Path:
        """A place in one of nbgrader's folders, such as path("submitted", student, assignment)."""
        # Not from `directory`, which takes seconds to load. Each step is its folder's usual name.
        folder: str = self.config.CourseDirectory.get(f"{step}_directory", step)
        return self.root.joinpath(folder, *parts)

    @property
    def private(self) -> Path:
        """Where perclib keeps locks, caches and work in progress."""
        return self.root / ".perclib"

    @property
    def key_store(self) -> Path:
        """Where the exercises' expected results are kept between runs."""
        return self.private / "keys"

    def assignments(self) -> list[str]:
        """Every folder of source/ that holds a notebook."""
        found = {notebook.parent.name for notebook in self.path("source").glob("*/*.ipynb")}
        return sorted(name for name in found if not name.startswith("."))

    def assignment(self, name: str) -> str:
        """`name`, if the course has it."""
        known = self.assignments()
        name = name.rstrip("/")
        if name not in known:
            choices = ", ".join(known) or "none yet"
            raise CourseError(f"There is no assignment {name!r}. This course has: {choices}.")
        return name

    def notebooks(self, assignment: str) -> list[Path]:
        """The instructor's notebooks of one assignment.

        Beside graded ones, any other may hold the answers. It counts only if it is listed, or if
        one that counts runs it or links to it.
        """
        paths = sorted(self.path("source", assignment).glob("*.ipynb"))
        texts = {path: path.read_bytes() for path in paths} if paths[1:] else {}
        found = [path for path in texts if GRADED_CELL.search(texts[path])]
        if not found:
            return paths
        found += [p for p in paths if p not in found and self.is_listed(assignment, p.name)]
        for path in found:  # the list grows as it is read
            used = unquote(texts[path].decode(errors="ignore"))
            found += [other for other in paths if other not in found and _uses(used, other.stem)]
        return sorted(found)

    def is_listed(self, assignment: str, file: str) -> bool:
        """Whether a line of release.txt names the file, a folder above it or a pattern for it."""
        listing = self.path("source", assignment, RELEASE_LIST)
        lines = listing.read_text("utf-8-sig", "replace").splitlines() if listing.exists() else []
        entries = {str(PurePosixPath(line.strip().replace("\\", "/"))).lower() for line in lines}
        path = PurePosixPath(file.lower())
        places = map(str, (path, *path.parents[:-1]))
        return any(place == entry or fnmatch(place, entry) for place in places for entry in entries)

    def files_beside(self, assignment: str) -> dict[str, bytes]:
        """The data and modules beside the instructor's notebooks, by relative path."""
        files = files_in(self.path("source", assignment), [*self.directory.ignore, "*.ipynb"])
        # Every build makes the keys afresh.
        return {name: files[name] for name in files if name not in ("checks.json", RELEASE_LIST)}

    def read(self, notebook: Path) -> NotebookNode:
        """One of the instructor's notebooks."""
        read = read_notebook(notebook, name := os.path.relpath(notebook, self.root))
        versions = (
            cell.metadata.nbgrader.get("schema_version", 0)
            for cell in read.cells
            if "nbgrader" in cell.metadata
        )
        if (oldest := min(versions, default=NBGRADER_SCHEMA)) < NBGRADER_SCHEMA:
            raise CourseError(
                f"{name} was made by an older nbgrader (schema {oldest}). "
                f"Run `nbgrader update {shlex.quote(name)}` in the course folder, then try again."
            )
        return read
