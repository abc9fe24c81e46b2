"""How Blackboard names the files of its download."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from pathlib import Path

from perclib.lms.uploads import File, Upload, labelled
from perclib.students.identity import Person

LABEL = re.compile(r"(?P<label>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
RECEIPT = "Blackboard's receipt"
RECEIPT_NAME = re.compile(r"[^:\n]+: *(.*) \(([^()\n]+)\)\s*")


def uploads(files: Sequence[File], store: Path, earlier: Sequence[str]) -> list[Upload]:
    """`earlier` are the senders of other downloads, which show where the title ends."""
    named = [entry for entry in labelled(files, LABEL) if _moment(entry[1]["time"])]
    senders = {found["label"]: f"Blackboard {found['label']}" for _, found, _ in named}
    # Both the title and a username may hold underscores. The title is what all labels share.
    known = {*senders.values(), *(sender for sender in earlier if sender.startswith("Blackboard"))}
    columns = zip(*(sender.split("_")[:-1] for sender in known), strict=False)
    title = sum(1 for _ in takewhile(lambda words: len(set(words)) == 1, columns))
    people = {
        label: Person("", {"login": "_".join(label.split("_")[title or -1 :])}) for label in senders
    }
    for file, found, _ in named:
        if not found["file"] and file.digest:
            with (store / file.digest).open(encoding="utf-8", errors="replace") as receipt:
                who = RECEIPT_NAME.fullmatch(receipt.readline(500))
            if who and found["label"].endswith(f"_{who[2]}"):
                people[found["label"]] = Person(who[1], {"login": who[2]})
    return [
        Upload(
            file if found["file"] else replace(file, left_out=RECEIPT),
            senders[found["label"]],
            people[found["label"]],
            parts,
            order=int(found["time"].replace("-", "")),
            time=_moment(found["time"]),
        )
        for file, found, parts in named
    ]


def _moment(text: str) -> str | None:
    try:
        return str(datetime.strptime(text, "%Y-%m-%d-%H-%M-%S"))
    except ValueError:
        return None
