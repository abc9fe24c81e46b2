"""Writes collected work to disk. Each folder is made in a staging area, then moved whole."""

import filecmp
import itertools
import shutil
from pathlib import Path

from perclib.course.folder import TIMESTAMP_FILE, Course, write_whole
from perclib.gradebook.attempts import timed, with_files
from perclib.gradebook.facts import Attempt
from perclib.lms.attempt_log import AttemptLog
from perclib.lms.uploads import File
from perclib.repair.submission import read_folder
from perclib.terminal import warn

COLLECTED = "collected"


class Placer:
    """Keeps every attempt in collected/, and a copy of the one that counts in submitted/."""

    def __init__(self, course: Course, assignment: str, store: Path) -> None:
        self._course, self._assignment, self._store = course, assignment, store
        self.collected = course.root / COLLECTED / assignment

    def kept(self, attempt: Attempt) -> Path:
        return self.collected / "attempts" / attempt.student / attempt.folder

    def submitted(self, student: str) -> Path:
        return self._course.path("submitted", student, self._assignment)

    def keep(self, attempt: Attempt, files: dict[str, File]) -> str:
        """Put an attempt's files in collected/. Returns the digest that the grader will find."""
        if not (kept := self.kept(attempt)).exists():
            (draft := self._store / "attempt").mkdir()
            for name, file in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self._store / file.digest, draft / name)
            _move(draft, kept)
        return read_folder(kept, self._course.directory.ignore, hashed=True).digest

    def place(self, log: AttemptLog) -> bool:
        """Leaves in submitted/ the work that counts, with its time. Returns whether it is new."""
        folder, draft = self.submitted(log.student), self._store / "submission"
        old, new = (with_files(each)[-1:] for each in (log.before, log.attempts))
        is_there = [a.digest for a in old] == [a.digest for a in new] and folder.exists()
        if not is_there and new and new[0].folder and self.kept(new[0]).exists():
            _stamp(shutil.copytree(self.kept(new[0]), draft), log)
            self._set_aside(folder, log)
            _move(draft, folder)
            return True
        if old and not new:
            self._set_aside(folder, log)
        elif log.new_facts and folder.is_dir():
            _stamp(folder, log)
        return False

    def write(self, name: str, text: str) -> Path:
        """Writes a file of collected/, unless it holds this text already."""
        path = self.collected / name
        if not path.is_file() or path.read_bytes() != text.encode():
            write_whole(path, text.encode())
        return path

    def _set_aside(self, folder: Path, log: AttemptLog) -> None:
        """Moves a folder out of submitted/, and keeps it if it has no other copy."""
        student = log.student
        if not folder.exists():
            return
        if any(each.folder and _same(folder, self.kept(each)) for each in log.attempts):
            _move(folder, self._store / "replaced" / student)
            return
        places = (self.collected / f"attempts/{student}/replaced-{n}" for n in itertools.count(1))
        _move(folder, aside := next(place for place in places if not place.exists()))
        shown = aside.relative_to(self._course.root)
        warn(f"{student} had other work in submitted/. It is kept in {shown}.")


def _stamp(folder: Path, log: AttemptLog) -> None:
    if (attempt := timed(with_files(log.attempts))) and attempt.time:
        write_whole(folder / TIMESTAMP_FILE, attempt.time.encode())


def _move(folder: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(folder, place)


def _same(folder: Path, kept: Path) -> bool:
    ours, theirs = (
        {path.relative_to(top) for path in top.rglob("*") if path.is_file()}
        for top in (folder, kept)
    )
    return ours - {Path(TIMESTAMP_FILE)} == theirs and all(
        filecmp.cmp(folder / name, kept / name, shallow=False) for name in theirs
    )
