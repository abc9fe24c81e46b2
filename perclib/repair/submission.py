"""The files in one student's folder of submitted/, read within limits and never through a link."""

import hashlib
import os
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from perclib.course.folder import TIMESTAMP_FILE, Course
from perclib.repair.findings import Findings, listed

MAX_MEGABYTES = 100  # in all; the same as nbgrader's exchange allows
MAX_FILES = 1_000
MAX_DEPTH = 10
# By these, `nbgrader release_feedback` and `fetch_feedback` match a page to its submission.
RECEIPTS = (TIMESTAMP_FILE, "submission_secret.txt")
LITTER = (".*", "__MACOSX", "Thumbs.db", "desktop.ini")


@dataclass
class Submission:
    files: dict[str, bytes] = field(default_factory=dict)  # by relative path
    refused: dict[str, str] = field(default_factory=dict)  # path: why it was not read
    stamp: bytes = b""
    hashed: bool = False  # `files` has only their hashes

    @property
    def digest(self) -> str:
        """Of the work alone, whenever and however it was handed in."""
        files = {name: data for name, data in self.files.items() if name not in RECEIPTS}
        return fingerprint(files, sorted(self.refused.items()), hashed=self.hashed)

    @property
    def findings(self) -> Findings:
        """A reason for review for each file that was refused."""
        findings = Findings()
        for why in dict.fromkeys(self.refused.values()):
            names = listed(name for name, cause in self.refused.items() if cause == why)
            findings.review.append(f"{names} {why}, and was not read.")
        return findings


def fingerprint(files: Mapping[str, bytes], *more: object, hashed: bool = False) -> str:
    contents = sorted((n, d if hashed else hashlib.sha256(d).digest()) for n, d in files.items())
    return hashlib.sha256(ascii((contents, more)).encode()).hexdigest()[:32]


def read_submission(course: Course, assignment: str, student: str) -> Submission:
    return read_folder(course.path("submitted", student, assignment), course.directory.ignore)


def read_folder(folder: Path, ignore: list[str], hashed: bool = False) -> Submission:
    submission = Submission(hashed=hashed)
    if folder.is_symlink() or folder.is_file():
        submission.refused[folder.name] = "is a link" if folder.is_symlink() else "is not a folder"
        return submission
    room = MAX_MEGABYTES * 10**6
    for count, (name, path) in enumerate(_walk(folder, [*ignore, *LITTER], submission.refused)):
        if count == MAX_FILES:
            submission.refused[f"{name} (and on)"] = f"is past the limit of {MAX_FILES:,} files"
            break
        try:
            status = path.lstat()
            if not stat.S_ISREG(status.st_mode):
                submission.refused[name] = "is a link" if path.is_symlink() else "is not a file"
            elif status.st_size > room:
                submission.refused[name] = f"is past the limit of {MAX_MEGABYTES} MB in all"
            else:
                with path.open("rb") as file:
                    is_hashed = hashed and name != TIMESTAMP_FILE
                    read = hashlib.file_digest(file, "sha256").digest if is_hashed else file.read
                    submission.files[name] = read()
                room -= status.st_size
        except OSError as error:
            submission.refused[name] = f"cannot be opened ({error.strerror})"
    submission.stamp = submission.files.pop(TIMESTAMP_FILE, b"")
    return submission


def _walk(root: Path, ignore: list[str], refused: dict[str, str]) -> Iterator[tuple[str, Path]]:
    """Shallowest first, and notebooks before data, so that a limit costs what matters least."""
    folders = [PurePosixPath()]
    for folder in folders:
        try:
            is_folder = {e.name: e.is_dir(follow_symlinks=False) for e in os.scandir(root / folder)}
        except OSError as error:
            refused[printable(folder)] = f"cannot be opened ({error.strerror})"
            continue
        for name in sorted(
            is_folder, key=lambda n: (n != TIMESTAMP_FILE, ".ipynb" not in n.lower(), n)
        ):
            path = root / folder / name
            if any(fnmatch(name, pattern) for pattern in ignore):
                continue
            if not is_folder[name]:
                yield printable(folder / name), path
            elif len(folder.parts) < MAX_DEPTH:
                folders.append(folder / name)
            else:
                refused[printable(folder / name)] = f"is past the limit of {MAX_DEPTH} folders deep"


def printable(name: PurePosixPath | str) -> str:
    """With a "?" for each byte that is not UTF-8, so that it is no longer than it was."""
    return str(name).encode(errors="replace").decode()
