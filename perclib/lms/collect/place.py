"""Writes collected work to disk. Each folder is made in a staging area, then moved whole."""

import filecmp
import itertools
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from perclib.course.folder import TIMESTAMP_FILE, Course, write_whole
from perclib.gradebook.attempts import timed, with_files
from perclib.gradebook.facts import Attempt
from perclib.lms.attempt_log import AttemptLog
from perclib.lms.collect.layout import Received
from perclib.repair.submission import read_folder
from perclib.terminal import warn

COLLECTED = "collected"


class Placer:
    def __init__(self, course: Course, assignment: str, store: Path) -> None:
        self._course, self._assignment, self._store = course, assignment, store
        self.collected = course.root / COLLECTED / assignment

    def kept(self, attempt: Attempt) -> Path:
        return self.collected / "attempts" / attempt.student / attempt.folder

    def submitted(self, student: str) -> Path:
        return self._course.path("submitted", student, self._assignment)

    def keep(self, received: Received) -> str:
        """Put an attempt's files in collected/. Returns the digest that the grader will find."""
        if not (kept := self.kept(received.attempt)).exists():
            (draft := self._store / "attempt").mkdir()
            for name, file in received.files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self._store / file.digest, draft / name)
            _move(draft, kept)
        return read_folder(kept, self._course.directory.ignore, hashed=True).digest

    def prepare(self, logs: Iterable[AttemptLog]) -> list[tuple[AttemptLog, Path | None]]:
        """Each log, with a draft of its new folder in submitted/ if it needs one."""
        drafts: list[tuple[AttemptLog, Path | None]] = []
        for log in logs:
            old, new = (with_files(each)[-1:] for each in (log.before, log.attempts))
            is_the_same = [a.digest for a in old] == [a.digest for a in new]
            is_due = not (is_the_same and self.submitted(log.student).exists())
            draft = None
            if is_due and new and new[0].folder and self.kept(new[0]).exists():
                draft = self._store / "drafts" / log.student
                _stamp(shutil.copytree(self.kept(new[0]), draft), log)
            drafts.append((log, draft))
        return drafts

    def place(self, drafts: Sequence[tuple[AttemptLog, Path | None]]) -> int:
        """Leave in submitted/ the work that counts, with its time. Returns how many are new."""
        for log, draft in drafts:
            folder = self.submitted(log.student)
            is_withdrawn = with_files(log.before) and not with_files(log.attempts)
            if (draft or is_withdrawn) and folder.exists():
                self._set_aside(folder, log)
            if draft:
                _move(draft, folder)
            elif log.new_facts and folder.is_dir():
                _stamp(folder, log)
        return sum(draft is not None for _, draft in drafts)

    def write(self, name: str, text: str) -> Path:
        """Writes a file of collected/, unless it holds this text already."""
        path = self.collected / name
        if not path.is_file() or path.read_bytes() != text.encode():
            write_whole(path, text.encode())
        return path

    def _set_aside(self, folder: Path, log: AttemptLog) -> None:
        """Moves a folder out of submitted/, and keeps it if it has no other copy."""
        student = log.student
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
