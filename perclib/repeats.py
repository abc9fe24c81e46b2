"""Repeat what a command said last time, if nothing that it reads or writes has changed since.

That takes a look at the files' dates, where running it would first load nbgrader.
"""

import hashlib
import io
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stderr, redirect_stdout, suppress
from itertools import chain, islice
from pathlib import Path

from perclib.folder import Course

MOST_FILES = 200_000
# A course that moves one of its parts may keep it where we do not look.
HARMLESS_SETTINGS = {"root", "course_id", "solution_directory", "student_id_exclude", "ignore"}
UNREAD = {"feedback", "reports", "solutions", "docs", "backups", "keys", "repeats", "__pycache__"}
BY_STUDENT = ("submitted", "autograded")
GRADEBOOK, RESULTS = "gradebook.db", "autograded"


class Repeat:
    """Make it before the command runs: what changes meanwhile must not pass for seen."""

    def __init__(self, course: Course, command: str, options: Mapping[str, object]) -> None:
        self._root, self._assignment = course.root, str(options["assignment"])
        self._file = course.private / "repeats" / f"{command}-{self._assignment}.json"
        self._is_usual = course.config.CourseDirectory.keys() <= HARMLESS_SETTINGS
        paths = {n: path.absolute() for n, path in options.items() if isinstance(path, Path)}
        self._written = [paths.pop(name) for name in ("output", "feedback") if name in paths]
        self._written += [course.root / GRADEBOOK, course.root / RESULTS]
        package = Path(__file__).parent
        read = [course.root, package, package.with_name("perckit"), *paths.values()]
        self._inputs = self._state(read, [repr(course.config), repr(options), str(Path.cwd())])

    def replayed(self) -> bool:
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads(self._file.read_bytes())
            if self._inputs and stored["state"] == [self._inputs, self.results()]:
                _emit(*(text.encode("latin-1") for text in stored["said"]))
                return True
        return False

    def results(self) -> str | None:
        return self._state(self._written, [])

    def keep(self, results: str | None, say: Callable[[], object]) -> None:
        """Store what `say` prints, to be said while the results are as they were then."""
        self._store(results, _printed_by(say))

    def run(self, command: Callable[[], object]) -> None:
        """For a command that only reads the gradebook, and prints little until it has ended."""
        gradebook = [self._root / GRADEBOOK]
        before, printed = self._state(gradebook, []), _printed_by(command)
        _emit(*printed)
        results = self.results()
        if self._state(gradebook, []) == before:
            self._store(results, printed)

    def _store(self, results: str | None, printed: list[bytes]) -> None:
        stored = {"state": [self._inputs, results], "said": [p.decode("latin-1") for p in printed]}
        # The mode counts too, since root may write in an archive.
        with suppress(OSError):
            if self._inputs and results and self._file.parents[1].stat().st_mode & 0o222:
                self._file.parent.mkdir(exist_ok=True)
                self._file.write_text(json.dumps(stored))

    def _state(self, tops: list[Path], more: list[str]) -> str | None:
        lines = list(islice(chain.from_iterable(map(self._stamps, map(str, tops))), MOST_FILES))
        if not self._is_usual or len(lines) == MOST_FILES:
            return None
        return hashlib.sha256(ascii([sorted(lines), more]).encode()).hexdigest()

    def _stamps(self, path: str) -> Iterator[str]:
        try:
            if not os.path.isdir(path):  # noqa: PTH112  (Path objects would take most of the time)
                status = os.stat(path)  # noqa: PTH116
                yield f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                return
            entries = [entry for entry in os.scandir(path) if self._is_read(entry)]
        except OSError as error:
            yield f"{path} {error.errno}"
            return
        yield from [path] * (not path.endswith(".perclib"))
        for entry in entries:
            yield from self._stamps(entry.path)

    def _is_read(self, entry: os.DirEntry[str]) -> bool:
        parts = entry.path.removeprefix(f"{self._root}{os.sep}").split(os.sep)  # noqa: PTH206
        if parts[0] in BY_STUDENT and parts[1:]:
            return len(parts) != 3 or entry.name == self._assignment or entry.is_file()
        if len(parts) == 1 or parts[0] == ".perclib":
            is_aside = entry.name in UNREAD or entry.name.endswith(".lock")
            is_hidden = entry.name.startswith(".") and entry.name != ".perclib"
            return not (is_aside or is_hidden or Path(entry.path) in self._written)
        return entry.name != "__pycache__"


def _printed_by(command: Callable[[], object]) -> list[bytes]:
    buffers = [io.BytesIO(), io.BytesIO()]
    out, err = (io.TextIOWrapper(each, "utf-8", write_through=True) for each in buffers)
    try:
        with redirect_stdout(out), redirect_stderr(err):
            command()
    except BaseException:
        _emit(*(each.getvalue() for each in buffers))
        raise
    return [each.getvalue() for each in buffers]


def _emit(out: bytes, err: bytes) -> None:
    for stream, printed in ((sys.stdout, out), (sys.stderr, err)):
        stream.flush()
        stream.buffer.write(printed)
        stream.flush()
