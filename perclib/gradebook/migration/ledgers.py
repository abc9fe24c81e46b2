"""The class, its attempts and what was published, from ledger.json and published.jsonl."""

import json
from collections.abc import Iterator

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.facts import Attempt, ClassList, Enrolment, Fact
from perclib.repair.submission import read_folder

PERSONAL = ("name", "ids", "enrolled", "student", "senders", "by_name")
SINCE_FORMAT_2 = ("due", "unread_due", "group", "is_group")


def collected_facts(course: Course, assignment: str) -> Iterator[Fact]:
    folder = course.root / "collected" / assignment
    if not (path := folder / "ledger.json").is_file():
        return
    try:
        ledger = json.loads(path.read_bytes())
    except ValueError as error:
        raise CourseError(f"{path} is damaged. Restore it from a backup.") from error
    yield ClassList(
        has_roster=ledger["has_roster"],
        lms_groups=ledger.get("lms_groups", False),
        address=ledger.get("canvas", ""),
    )
    yield from (Enrolment(student=student, state="merged") for student in ledger["retired"])
    for entry in ledger["entries"]:
        yield Enrolment(**{key: entry[key] for key in PERSONAL + SINCE_FORMAT_2 if key in entry})
        for number, attempt in enumerate(entry["attempts"], 1):
            kept = folder / "attempts" / entry["student"] / attempt["digest"]
            digest = read_folder(kept, course.directory.ignore).digest
            fields = attempt | {"digest": digest, "folder": kept.name}
            yield Attempt(student=entry["student"], number=number, **fields)
