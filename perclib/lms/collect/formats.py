"""Tell whose each file is, from the way in which an LMS names the files of a download."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import takewhile
from pathlib import Path

from perclib.lms.collect.archives import File
from perclib.lms.collect.names import Parts, is_notebook, is_zip
from perclib.students.identity import Person

MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
BLACKBOARD = re.compile(
    r"(?P<label>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
CANVAS = re.compile(
    r"(?:(?:(?P<late_anon>LATE)_)?anon_(?P<anon>[A-Za-z0-9]{5})"
    r"|(?P<name>[^A-Z ]*?)(?P<late>_LATE)?_(?P<id>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
)
RECEIPT = "Blackboard's receipt"
RECEIPT_NAME = re.compile(r"[^:\n]+: *(.*) \(([^()\n]+)\)\s*")


@dataclass(frozen=True)
class Upload:
    """A file, and whose it is."""

    file: File
    sender: str  # the same for all of one student's files, in any download of this kind
    person: Person
    parts: Parts  # its path as the student had it
    order: int | None = None
    time: str | None = None
    late: bool = False


def moodle(files: Sequence[File]) -> list[Upload]:
    return [
        Upload(file, f"Moodle {found['id']}", Person(found["name"], {"moodle": found["id"]}), parts)
        for file, found, parts in _labelled(files, MOODLE)
        if parts
    ]


def blackboard(files: Sequence[File], store: Path, earlier: Sequence[str]) -> list[Upload]:
    """`earlier` are the senders of other downloads, which show where the title ends."""
    labelled = [entry for entry in _labelled(files, BLACKBOARD) if _moment(entry[1]["time"])]
    senders = {found["label"]: f"Blackboard {found['label']}" for _, found, _ in labelled}
    # Both the title and a username may hold underscores. The title is what all labels share.
    known = {*senders.values(), *(sender for sender in earlier if sender.startswith("Blackboard"))}
    columns = zip(*(sender.split("_")[:-1] for sender in known), strict=False)
    title = sum(1 for _ in takewhile(lambda words: len(set(words)) == 1, columns))
    people = {
        label: Person("", {"login": "_".join(label.split("_")[title or -1 :])}) for label in senders
    }
    for file, found, _ in labelled:
        if not found["file"] and file.digest:
            with (store / file.digest).open(encoding="utf-8", errors="replace") as receipt:
                named = RECEIPT_NAME.fullmatch(receipt.readline(500))
            if named and found["label"].endswith(f"_{named[2]}"):
                people[found["label"]] = Person(named[1], {"login": named[2]})
    return [
        Upload(
            file if found["file"] else replace(file, left_out=RECEIPT),
            senders[found["label"]],
            people[found["label"]],
            parts,
            order=int(found["time"].replace("-", "")),
            time=_moment(found["time"]),
        )
        for file, found, parts in labelled
    ]


def canvas(files: Sequence[File]) -> list[Upload]:
    uploads = []
    for file, found, parts in _labelled(files, CANVAS):
        if found["anon"]:
            sender, person = (
                f"Canvas anon {found['anon']}",
                Person("", {"anonymous": found["anon"]}),
            )
        else:
            sender, person = f"Canvas {found['id']}", Person(found["name"], {"canvas": found["id"]})
        order = int(found["attachment"]) if found["attachment"] else None
        late = bool(found["late"] or found["late_anon"])
        uploads.append(Upload(file, sender, person, parts or (found["entry"],), order, late=late))
    return uploads if _really_canvas(uploads, files) else []


def _really_canvas(uploads: Sequence[Upload], files: Sequence[File]) -> bool:
    """Students' own names can look like Canvas's: amy_2027_3_lesson, or amy/try_1_2_lesson."""
    names = {(upload.sender, upload.person.name) for upload in uploads}
    folders = {(upload.file.parts[: -len(upload.parts)], upload.sender) for upload in uploads}
    labelled, all_work = (
        sum(any(is_notebook(part) or is_zip(part) for part in file.parts) for file in group)
        for group in ([upload.file for upload in uploads], files)
    )
    one_name_each = len(names) == len(dict(names))
    a_folder_each = len(folders) == len(dict(folders)) > 1
    return one_name_each and not a_folder_each and 2 * labelled >= all_work


def _labelled(
    files: Sequence[File], label: re.Pattern[str]
) -> Iterator[tuple[File, re.Match[str], Parts]]:
    """Any folders, or zips, may stand above the one that the LMS named."""
    for file in files:
        for depth, part in enumerate(file.parts):
            if found := label.fullmatch(part):
                own = (found["file"],) if found["file"] else ()
                yield file, found, (*own, *file.parts[depth + 1 :])
                break


def _moment(text: str) -> str | None:
    try:
        return str(datetime.strptime(text, "%Y-%m-%d-%H-%M-%S"))
    except ValueError:
        return None
