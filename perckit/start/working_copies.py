"""Makes the files that a student works on from the newest release, and loses nothing of theirs."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from perckit.checking.expectations.key import BESIDE_NOTEBOOK
from perckit.start import merge
from perckit.start.folders import ORIGINALS, last_saved, write_whole
from perckit.start.open_files import is_open_in_jupyter

SOFTWARE = ("perckit", "requirements")
EARLIER = "earlier-copies"


class LeftAlone(Exception):
    """A lesson cannot be brought up to date now. The message says what to do."""


class StillOpen(LeftAlone):
    """Its notebook is open in Jupyter, which would save over a correction."""


def versions(originals: Path) -> dict[Path, list[Path]]:
    """For one folder of originals/, each file's versions, oldest first, by its relative path."""
    found = defaultdict(list)
    for release in sorted(originals.glob("[0-9]*")):
        for file in release.rglob("[!.]*"):
            if file.is_file() and ".ipynb_checkpoints" not in file.parts:
                found[file.relative_to(release)].append(file)
    return dict(sorted(found.items()))


def lessons(folder: Path) -> list[str]:
    return sorted({each.name for each in (folder / ORIGINALS).glob("[!.]*")} - set(SOFTWARE))


def update_software(home: Path) -> None:
    """Put back the newest perckit and requirements, which an older zip may have overwritten."""
    for part in SOFTWARE:
        for name, (*_, newest) in versions(home / ORIGINALS / part).items():
            file = home / part / name
            # Every zip gives its files one date, by which Python would trust stale bytecode.
            is_unzipped = file.exists() and file.stat().st_mtime <= newest.stat().st_mtime
            if is_unzipped or not file.exists() or not _same(file, newest):
                write_whole(file, newest.read_bytes())


@dataclass
class Lesson:
    """One assignment's folder in a student's `home` folder."""

    home: Path
    name: str
    other_homes: list[Path]
    notes: list[str] = field(default_factory=list)
    corrections: list[str] = field(default_factory=list)

    def update(self) -> None:
        """Make or correct each file. If a notebook is left alone, so are its checks and data."""
        files = versions(self.home / ORIGINALS / self.name)
        notebooks = [name for name in files if name.suffix == ".ipynb"]
        # Without a record, an unknown data file is an earlier release's rather than the student's.
        unrecorded = [self._update_notebook(Path(self.name, n), files[n][-1]) for n in notebooks]
        for name in notebooks:
            self._point_out_renamed_copies(name, files[name][-1], notebooks)
        for name in (name for name in files if name not in notebooks):
            is_ours = name == Path(BESIDE_NOTEBOOK) or (any(unrecorded) and name.suffix != ".py")
            self._update_file(Path(self.name, name), files[name], is_ours)

    def _update_notebook(self, name: Path, original: Path) -> bool:
        """Makes or corrects one. Returns whether the student's had no record of its release."""
        file = self.home / name
        release = _read(original, "Unpack the zip again.")
        if not file.exists():
            self._create(name, original)
        content = file.read_bytes()
        work = _read(
            file,
            f"An earlier save may be in {self.name}/.ipynb_checkpoints or in {EARLIER}. "
            "For a blank copy, rename this one and start again.",
        )
        if not merge.is_corrected_by(work, release):
            return False
        merged, changes = merge.merge(work, release)
        if is_open_in_jupyter(file) or file.read_bytes() != content:
            raise StillOpen(
                f"{name} has a correction waiting, but is open in Jupyter, so it was not touched. "
                "Save it there, choose File, Shut Down, and start again."
            )
        copy = self._keep_copy(name)
        write_whole(file, merge.as_bytes(merged))
        if changes:
            self.corrections += [f"{name} was corrected. Your answers and own cells are kept."]
            self.corrections += [f"  {line}" for line in (*changes, f"As it was before: {copy}")]
        return not merge.packed_at(work)

    def _point_out_renamed_copies(self, name: Path, original: Path, released: list[Path]) -> None:
        """Tells of renamed copies that lack a correction. As possible backups, they stay."""
        release = merge.read(original.read_bytes())
        for file in sorted((self.home / self.name).glob("*.ipynb")):
            with suppress(OSError, ValueError):
                work = merge.read(file.read_bytes())
                if (
                    Path(file.name) not in released
                    and merge.is_corrected_by(work, release)
                    and merge.resemblance(work, release) > merge.SAME_LESSON
                ):
                    self.notes.append(
                        f"{self.name}/{file.name} lacks a correction. If it is the copy that you "
                        f"work in, call it {name}, in place of that file, and start again."
                    )

    def _update_file(self, name: Path, released: list[Path], is_ours: bool) -> None:
        file, newest = self.home / name, released[-1]
        if not file.exists():
            self._create(name, newest)
        if _same(file, newest):
            return
        if any(_same(file, each) for each in released):
            self.corrections.append(f"{name} was corrected.")
        elif is_ours:
            self.corrections.append(f"{name} was corrected. Before: {self._keep_copy(name)}")
        else:
            where = newest.relative_to(self.home)
            self.notes.append(f"You have changed {name}, so it is kept. Your course's is {where}.")
            return
        write_whole(file, newest.read_bytes())

    def _create(self, name: Path, original: Path) -> None:
        started = last_saved([other / name for other in self.other_homes])
        write_whole(self.home / name, (started or original).read_bytes())
        if name.suffix == ".ipynb":
            source = f", from {started}" if started else ""
            self.notes.append(f"Made your copy of {name}{source}.")

    def _keep_copy(self, name: Path) -> Path:
        copy = Path(EARLIER, name).with_stem(f"{name.stem} {datetime.now():%Y-%m-%d %H.%M.%S}")
        while (self.home / copy).exists():
            copy = copy.with_stem(f"{copy.stem}+")
        write_whole(self.home / copy, (self.home / name).read_bytes())
        return copy


def _read(file: Path, advice: str) -> merge.Notebook:
    try:
        return merge.read(file.read_bytes())
    except ValueError as error:
        problem = f"{file} cannot be read as a notebook, so it was not touched."
        raise LeftAlone(f"{problem} {advice}") from error


def _same(a: Path, b: Path) -> bool:
    return a.read_bytes() == b.read_bytes()
