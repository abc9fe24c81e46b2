"""Sorts one student's files into attempts, each laid out as the grader expects."""

import hashlib
import itertools
import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from perclib.gradebook.facts import Attempt
from perclib.lms.attempt_log import AttemptLog
from perclib.lms.file_names import (
    MAX_NAME_BYTES,
    MAX_PATH_BYTES,
    REPEAT,
    Parts,
    is_notebook,
    is_zip,
    lesson_of,
    litter_in,
    stem,
)
from perclib.lms.uploads import LITTER, NO_LOSS, File, Upload
from perclib.repair.submission import RECEIPTS

OTHER_ARCHIVES = (".7z", ".gz", ".rar", ".tar", ".tgz")
# Canvas gives only the latest attempt's files, so these were handed in together.
TWO_VERSIONS = "Different notebooks came under one name, and the last that was uploaded is marked."


def with_name_checked(upload: Upload) -> Upload:
    """The upload, left out with a reason if its name cannot be used."""
    sizes = [len(part.encode()) + 1 for part in upload.parts]
    if upload.file.left_out:
        return upload
    if litter_in(upload.parts):
        return upload.leave_out(LITTER)
    if any(part.casefold() in RECEIPTS for part in upload.parts):
        return upload.leave_out("a name that the grader keeps for its own files")
    if {".", ".."} & set(upload.parts) or any("\\" in part for part in upload.parts):
        return upload.leave_out("a name that cannot be used")
    is_too_long = max(sizes) > MAX_NAME_BYTES or sum(sizes) > MAX_PATH_BYTES
    return upload.leave_out("a name that is too long") if is_too_long else upload


def attempts_in(
    uploads: Sequence[Upload], log: AttemptLog, source: str, notebooks: list[str]
) -> list[tuple[Attempt, dict[str, File]]]:
    """One student's attempts, earliest first, each with its files by the paths they are to have."""
    ordered = sorted(uploads, key=lambda upload: (upload.order or 0, upload.file.parts))
    groups = [list(group) for _, group in itertools.groupby(ordered, lambda upload: upload.order)]
    if uploads[0].by_file:
        seen = {name for old in log.attempts for name in old.files}
        batches = list(_resubmissions(groups, notebooks, seen))
    else:
        batches = [(group, _from_the_notebook(group, notebooks)) for group in groups]
    found = []
    for own, paths in batches:
        files = _without_clashes(paths, notebooks)
        found.append((_attempt(own, files, log.student, source), files))
    versions = [{f.digest for name, f in files.items() if is_notebook(name)} for _, files in found]
    if uploads[0].by_file and any(each - versions[-1] for each in versions):
        found[-1][0].notes.append(TWO_VERSIONS)
    # A comment with no file does not take back the work before it.
    return [(attempt, files) for attempt, files in found if files or attempt.notes] or found[-1:]


def _resubmissions(
    attachments: list[list[Upload]], notebooks: list[str], seen: Collection[str]
) -> Iterator[tuple[list[Upload], list[tuple[Parts, File]]]]:
    """Splits Canvas's numbered files into attempts: a name that comes again starts a new one.

    An attempt keeps the earlier ones' other files. `seen` has the names in other downloads.
    """
    names = {*seen, *(attachment[0].parts[0] for attachment in attachments)}
    batch: list[Upload] = []
    files: dict[Parts, list[File]] = {}
    fresh: set[Parts] = set()
    for attachment in attachments:
        new: dict[Parts, list[File]] = {}
        for parts, file in _from_the_notebook(attachment, notebooks):
            if attachment[0].parts == parts:
                first = REPEAT.sub("", parts[0])
                renamed = first in names or first.endswith(".py")
                parts = (
                    lesson_of(parts[0], notebooks) or (first if renamed else parts[0]),
                    *parts[1:],
                )
            new.setdefault(parts, []).append(file)
        if fresh & new.keys():
            yield batch, [(parts, file) for parts in files for file in files[parts]]
            batch, fresh = [], set()
        batch, files, fresh = batch + attachment, files | new, fresh | new.keys()
    yield batch, [(parts, file) for parts in files for file in files[parts]]


def _from_the_notebook(uploads: list[Upload], notebooks: list[str]) -> list[tuple[Parts, File]]:
    """Each file with its path from the notebook's folder, which becomes the top."""
    usable = [upload for upload in uploads if not upload.file.left_out]
    found = [upload.parts for upload in usable if is_notebook(upload.parts[-1])]
    best = min(found, key=lambda p: (not lesson_of(p[-1], notebooks), len(p), p), default=())
    home = best[:-1]
    flat = []
    for upload in usable:
        parts = upload.parts
        if lesson_of(parts[-1], notebooks):
            parts = parts[-1:]
        elif parts[: len(home)] == home and parts[len(home) :]:
            parts = parts[len(home) :]
        flat.append(((*(part for part in parts[:-1] if not is_zip(part)), parts[-1]), upload.file))
    return flat


def _attempt(uploads: list[Upload], files: dict[str, File], student: str, source: str) -> Attempt:
    listing = json.dumps(sorted((name, file.digest) for name, file in files.items()))
    lost = [upload for upload in uploads if upload.file.left_out not in ("", *NO_LOSS)]
    notes = [f"{each.parts[-1]} was left out: {each.file.left_out}." for each in lost]
    if not any(map(is_notebook, files)):
        closed = [name for name in files if name.casefold().endswith(OTHER_ARCHIVES)]
        notes += [f"{name} was not unpacked: only a .zip is." for name in closed]
    return Attempt(
        student=student,
        number=0,
        digest="",  # both are given as it is kept
        saved=max(upload.file.saved for upload in uploads),
        folder=hashlib.sha256(listing.encode()).hexdigest()[:16],
        source=source,
        order=uploads[-1].order,
        time=uploads[-1].time,
        late=uploads[-1].late,
        files={name: "/".join(file.parts) for name, file in sorted(files.items())},
        notes=notes[:10],
    )


def _without_clashes(flat: list[tuple[Parts, File]], notebooks: list[str]) -> dict[str, File]:
    """Paths that clash on no file system. A notebook gets the name that nbgrader looks for."""
    on_top = [parts[0] for parts, _ in flat if is_notebook(parts[0]) and not parts[1:]]
    lessons = [lesson_of(name, notebooks) for name in on_top]
    taken = {"/".join(parts[:n]).casefold() for parts, _ in flat for n in range(1, len(parts))}
    files = {}
    for parts, file in sorted(flat, key=lambda each: (each[0], len(each[1].parts), each[1].parts)):
        path = PurePosixPath(*parts)
        if not parts[1:] and is_notebook(path.name):
            lesson = lesson_of(path.name, notebooks)
            if len(on_top) == len(notebooks) == 1:
                path = PurePosixPath(notebooks[0])
            elif lesson and lessons.count(lesson) == 1:
                path = PurePosixPath(lesson)
            else:
                path = PurePosixPath(f"{stem(path.name)}.ipynb")
        copies = (path.with_name(f"{path.stem} ({n}){path.suffix}") for n in itertools.count(2))
        name = next(
            p for p in map(str, itertools.chain([path], copies)) if p.casefold() not in taken
        )
        taken.add(name.casefold())
        files[name] = file
    return files
