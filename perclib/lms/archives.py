"""Read a zip, a folder or one notebook, and the zips inside it, within limits.

Contents go to a store under their digests, so no name from a download is ever used as a path here.
"""

import hashlib
import io
import os
import posixpath
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO

from perclib.errors import CourseError
from perclib.lms.file_names import Parts, is_notebook, is_zip, litter_in
from perclib.lms.uploads import LITTER, File
from perclib.terminal import progress

MB = 2**20
MAX_FILE_BYTES = 256 * MB
TOO_LARGE = f"larger than the limit of {MAX_FILE_BYTES // MB} MB"
MAX_INDEX_BYTES = 16 * MB  # of a zip's list of its files, which zipfile holds in memory
INDEX_ENTRY = b"PK\1\2"
UNDATED = 1980  # the year of a file in a zip that keeps no dates
MAX_NESTING = 3
MAX_SWELLING = 100  # times a download's own size, once it is past a student's limit
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


@dataclass(frozen=True)
class Limit:
    files: int
    size: int


DOWNLOAD = Limit(files=50_000, size=10_240 * MB)
STUDENT_ZIP = Limit(files=5_000, size=512 * MB)


@dataclass(frozen=True)
class _Member:
    file: File
    size: int = 0
    open: Callable[[], IO[bytes]] = io.BytesIO


class Refusal(Exception):
    """Why a whole archive is not taken."""


@dataclass
class _Budget:
    limit: Limit
    files: int = 0
    size: int = 0

    def spend(self, files: int, size: int) -> None:
        if self.files + files > self.limit.files:
            raise Refusal(f"it holds more than the limit of {self.limit.files:,} files")
        if self.size + size > self.limit.size:
            raise Refusal(f"it unpacks to more than the limit of {self.limit.size // MB:,} MB")
        self.files, self.size = self.files + files, self.size + size


def unpack(download: Path, store: Path) -> list[File]:
    """Every file of the download. A student's zip that is refused costs only that student."""
    try:
        if download.is_dir():
            return _take(list(_walk(download.resolve())), store, _Budget(DOWNLOAD), depth=0)
        if is_notebook(download.name):
            return _take([_on_disk(download, download.name)], store, _Budget(DOWNLOAD), depth=0)
        size = max(STUDENT_ZIP.size, MAX_SWELLING * download.stat().st_size)
        budget = _Budget(replace(DOWNLOAD, size=min(size, DOWNLOAD.size)))
        saved = _on_disk(download, download.name).file.saved
        files = _unzip(download, (), store, budget, depth=0)
        return [replace(file, saved=f"{file.saved}|{saved}") for file in files]
    except Refusal as refusal:
        raise CourseError(f"{download.name} is refused: {refusal}. Nothing was changed.") from None


def _take(members: list[_Member], store: Path, budget: _Budget, depth: int) -> list[File]:
    wanted = [member for member in members if not member.file.left_out]
    files = list(dict.fromkeys(member.file for member in members if member.file.left_out))
    budget.spend(len(wanted) + len(files), sum(member.size for member in wanted))
    for member in wanted if depth else progress(wanted, "Unpacking", len(wanted)):
        if member.size > MAX_FILE_BYTES and not (
            len(wanted) == 1 and is_zip(member.file.parts[-1])
        ):
            files.append(replace(member.file, left_out=TOO_LARGE))
            continue
        file = replace(member.file, digest=_keep(member, store))
        if not is_zip(file.parts[-1]):
            files.append(file)
        elif depth == MAX_NESTING:
            raise Refusal(f"it nests zips deeper than the limit of {MAX_NESTING}")
        elif depth or len(wanted) == 1:
            # A zip in a student's zip shares its limit; so does a download that was zipped again.
            files += _inner(file, store, budget, depth + 1)
        else:
            own = _Budget(STUDENT_ZIP)
            try:
                files += _inner(file, store, own, depth + 1)
            except Refusal as refusal:
                files.append(replace(file, digest="", left_out=str(refusal)))
            budget.spend(own.files, own.size)
    return files


def _inner(file: File, store: Path, budget: _Budget, depth: int) -> list[File]:
    inside = _unzip(store / file.digest, file.parts, store, budget, depth)
    is_download = depth == 1 and budget.limit != STUDENT_ZIP
    return [each if is_download else replace(each, saved=file.saved) for each in inside] or [file]


def _unzip(path: Path, above: Parts, store: Path, budget: _Budget, depth: int) -> list[File]:
    """A zip's files. None for an inner zip of data, which a notebook may want as it is."""
    try:
        with _Capped(path) as raw, zipfile.ZipFile(raw) as archive:
            raw.listing = False
            members = [m for info in archive.infolist() if (m := _member(archive, info, above))]
            names = (m.file.parts[-1] for m in members if m.file.left_out != LITTER)
            if depth and not any(is_notebook(n) or is_zip(n) or n.endswith(".py") for n in names):
                return []
            return _take(members, store, budget, depth)
    except DAMAGE as error:
        raise Refusal("it is damaged, or not a zip at all") from error


class _Capped(io.FileIO):
    """A zip that refuses a vast list of files, which zipfile would read in one go."""

    listing = True

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > MAX_INDEX_BYTES:
            raise Refusal(f"its list of files is past the limit of {MAX_INDEX_BYTES // MB} MB")
        data = super().read(size)
        if self.listing:
            _Budget(DOWNLOAD).spend(data.count(INDEX_ENTRY), 0)
        return data


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, above: Parts) -> _Member | None:
    name = info.filename
    if not info.flag_bits & 0x800:
        # macOS and Linux write UTF-8 without setting the flag that says so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = name.replace("\\", "/")
    if _leaves(name) or ".." in name.split("/"):
        raise Refusal(f"the path {name!r} leaves its folder")
    parts = _parts(name)
    if name.endswith("/") or not parts:
        return None
    saved = "{}-{:02}-{:02} {:02}:{:02}:{:02}".format(*info.date_time)
    file = File((*above, *parts), saved=saved if info.date_time[0] > UNDATED else "")
    if litter := litter_in(parts):
        return _Member(File((*above, *litter), left_out=LITTER))
    if info.flag_bits & 1:
        raise Refusal("it is locked with a password")
    # Other methods cannot be unpacked a piece at a time.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal("it is not compressed in the usual way, with deflate")
    if info.header_offset < 0:
        raise zipfile.BadZipFile("its start is missing")
    if stat.S_ISLNK(info.external_attr >> 16):
        with archive.open(info) as link:
            target = os.fsdecode(link.read(4096)).replace("\\", "/")
        if _leaves(target, posixpath.dirname(name)):
            raise Refusal(f"the link {name!r} leaves its folder")
        return _Member(replace(file, left_out="a link"))
    return _Member(file, info.file_size, partial(archive.open, info))


def _leaves(path: str, start: str = "") -> bool:
    reached = posixpath.normpath(posixpath.join(start, path))
    return bool(re.match(r"/|[A-Za-z]:/", path)) or reached.split("/")[0] == ".."


def _walk(root: Path) -> Iterator[_Member]:
    folders, seen = [root], _Budget(DOWNLOAD)
    while folders:
        for path in sorted(folders.pop().iterdir()):
            seen.spend(1, 0)
            name = path.relative_to(root).as_posix()
            file = File(_parts(name))
            if litter_in(file.parts):
                yield _Member(replace(file, left_out=LITTER))
            elif path.is_symlink():
                if not Path(os.path.realpath(path)).is_relative_to(root):
                    raise Refusal(f"the link {name!r} leaves its folder")
                yield _Member(replace(file, left_out="a link"))
            elif path.is_dir():
                folders.append(path)
            elif path.is_file():
                yield _on_disk(path, name)
            else:
                yield _Member(replace(file, left_out="not an ordinary file"))


def _on_disk(path: Path, name: str) -> _Member:
    status = path.stat()
    file = File(_parts(name), saved=str(datetime.fromtimestamp(status.st_mtime, UTC)))
    return _Member(file, status.st_size, partial(io.FileIO, path))


def _parts(name: str) -> Parts:
    text = re.sub("[\0-\x1f\x7f\ud800-\udfff]", "_", unicodedata.normalize("NFC", name))
    return tuple(part for part in text.split("/") if part not in ("", "."))


def _keep(member: _Member, store: Path) -> str:
    digest, draft = hashlib.sha256(), store / "draft"
    with member.open() as source, draft.open("wb") as copy:
        while piece := source.read(MB):
            digest.update(piece)
            copy.write(piece)
    return draft.replace(store / digest.hexdigest()).name
