"""The class, its attempts and what was published, from ledger.json and published.jsonl."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.facts import Attempt, ClassList, Delivery, Enrolment, Fact
from perclib.repair.submission import read_folder

PERSONAL = ("name", "enrolled", "student", "senders", "by_name")
SINCE_FORMAT_2 = ("due", "unread_due", "group", "is_group")
RENAMED_IDS = {"canvas": "lms_user", "moodle": "participant"}


def collected_facts(course: Course, assignment: str) -> list[Fact]:
    folder = course.root / "collected" / assignment
    if not (path := folder / "ledger.json").is_file():
        return []
    try:
        ledger = json.loads(path.read_bytes())
        return [*_the_class(course, folder, ledger), *_published(folder, ledger)]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(f"{path} is damaged. Restore it from a backup.") from error


def _the_class(course: Course, folder: Path, ledger: dict[str, Any]) -> Iterator[Fact]:
    yield ClassList(
        has_roster=ledger["has_roster"],
        lms_groups=ledger.get("lms_groups", False),
        address=ledger.get("canvas", ""),
    )
    yield from (Enrolment(student=student, state="merged") for student in ledger["retired"])
    for entry in ledger["entries"]:
        fields = {key: entry[key] for key in PERSONAL + SINCE_FORMAT_2 if key in entry}
        fields["ids"] = {RENAMED_IDS.get(kind, kind): text for kind, text in entry["ids"].items()}
        yield Enrolment(**fields)
        order = 0
        for number, attempt in enumerate(entry["attempts"], 1):
            kept = folder / "attempts" / entry["student"] / attempt["digest"]
            work = kept
            if not kept.is_dir() and attempt["digest"] == entry["placed"]:
                work = course.path("submitted", entry["student"], folder.name)
            digest = read_folder(work, course.directory.ignore).digest
            fields = attempt | {"digest": digest, "folder": kept.name}
            if attempt["source"] == "Canvas" and attempt["order"]:
                # The list was in order, even where an old file had been handed in again.
                fields["order"] = order = max(order, attempt["order"])
            yield Attempt(student=entry["student"], number=number, **fields)


def _published(folder: Path, ledger: dict[str, Any]) -> Iterator[Delivery]:
    students = {
        entry["ids"].get("anonymous") or entry["ids"].get("canvas"): entry["student"]
        for entry in ledger["entries"]
    }
    path = folder / "published.jsonl"
    for line in path.read_bytes().splitlines() if path.is_file() else []:
        with suppress(ValueError, KeyError, TypeError):  # a kill may have cut it short
            sent = json.loads(line)
            yield Delivery(
                student=students.get(sent["student"], sent["student"]),
                lms="Canvas",
                mark=sent["mark"],
                address=f"/courses/{sent['assignment']}",
                key=sent["student"],
                arrived=sent["arrived"],
            )
