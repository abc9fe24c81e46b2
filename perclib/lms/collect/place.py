"""Write what was collected. Each folder is made in a staging area, then moved whole."""

import filecmp
import itertools
import shutil
from collections.abc import Mapping
from pathlib import Path

from perclib.course.folder import TIMESTAMP_FILE, Course, write_whole
from perclib.lms.uploads import File
from perclib.students.ledger import LEDGER_FILE, Entry, Ledger, collected
from perclib.terminal import progress, warn


class Placer:
    def __init__(self, course: Course, assignment: str, store: Path) -> None:
        self._course, self._assignment, self._store = course, assignment, store

    def place(self, ledger: Ledger, contents: Mapping[str, Mapping[str, File]]) -> list[Entry]:
        """Those whose folder in submitted/ changed. `contents` has attempts' files, by digest."""
        moves, changed = [], []
        with_work = [entry for entry in ledger.entries if entry.attempts]
        for entry in progress(with_work, "Placing", len(with_work)):
            staged: dict[Path, Path] = {}
            for attempt in entry.attempts:
                kept = self._kept(entry, attempt.digest)
                if not kept.exists() and kept not in staged and attempt.digest in contents:
                    staged[kept] = self._staged(entry, attempt.digest, contents[attempt.digest])
            moves += [(draft, kept) for kept, draft in staged.items()]
            latest = self._kept(entry, entry.attempts[-1].digest)
            if entry.placed != latest.name or not self._submitted(entry).exists():
                shutil.copytree(staged.get(latest, latest), self._draft(entry, "latest"))
                changed.append(entry)

        for draft, kept in moves:
            _move(draft, kept)
        # Saved before submitted/ changes, so that a run which is cut short is finished by the next.
        self.write(LEDGER_FILE, ledger.to_json())
        for entry in changed:
            self._set_aside(entry)
            _move(self._draft(entry, "latest"), self._submitted(entry))
            entry.placed, entry.stamped = entry.attempts[-1].digest, None
        for entry in with_work:
            if (time := entry.attempts[-1].time) and time != entry.stamped:
                (self._submitted(entry) / TIMESTAMP_FILE).write_text(time, encoding="utf-8")
                entry.stamped = time
        self.write(LEDGER_FILE, ledger.to_json())
        return changed

    def write(self, name: str, text: str) -> Path:
        """A file of collected/, unless it says this already."""
        path = collected(self._course, self._assignment, name)
        if not path.is_file() or path.read_bytes() != text.encode():
            write_whole(path, text.encode())
        return path

    def _staged(self, entry: Entry, digest: str, files: Mapping[str, File]) -> Path:
        draft = self._draft(entry, digest)
        draft.mkdir(parents=True)
        for name, file in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self._store / file.digest, draft / name)
        return draft

    def _set_aside(self, entry: Entry) -> None:
        """Work that came another way, or was mended by hand, has no other copy."""
        folder = self._submitted(entry)
        if not folder.exists():
            return
        if any(_same(folder, self._kept(entry, attempt.digest)) for attempt in entry.attempts):
            _move(folder, self._draft(entry, "replaced"))
            return
        places = (self._kept(entry, f"replaced-{n}") for n in itertools.count(1))
        _move(folder, aside := next(place for place in places if not place.exists()))
        shown = aside.relative_to(self._course.root)
        warn(f"{entry.student} had other work in submitted/. It is kept in {shown}.")

    def _kept(self, entry: Entry, name: str) -> Path:
        return collected(self._course, self._assignment, "attempts", entry.student, name)

    def _draft(self, entry: Entry, name: str) -> Path:
        return self._store / "drafts" / entry.student / name

    def _submitted(self, entry: Entry) -> Path:
        return self._course.path("submitted", entry.student, self._assignment)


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
