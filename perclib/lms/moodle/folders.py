"""How Moodle names each student's folder, in its download and in a zip of feedback.

A group's folder looks just like a student's, but its number is the group's id.
"""

import re

from perclib.lms.file_names import as_file_name
from perclib.lms.interface import Recipient, in_own_folder
from perclib.lms.uploads import Download, Upload, labelled
from perclib.students.identity import Person

NAME = "Moodle"
LABEL = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
GROUP = f"{NAME} group "  # and its id: the default group has none


def uploads(download: Download) -> list[Upload]:
    found = []
    for file, label, parts in labelled(download.files, LABEL):
        name, number = label["name"], label["id"]
        if parts and number:
            person = Person(name, {"participant": number})
            found.append(Upload(file, f"{NAME} {number}", person, parts))
        elif parts:
            found.append(Upload(file, GROUP, Person(name), parts, group=name))
    return found


def feedback(recipient: Recipient) -> dict[str, bytes]:
    """The pages in a student's folder. A group's members all get the group's page."""
    marks, row, author = recipient.marks, recipient.row, recipient.author
    if not row:
        return in_own_folder(recipient)
    name, number = row.name or "Participant", row.ids["participant"]
    if row.lms_group:
        senders = author.senders if author and author.group == row.group else []
        numbers = (sender.removeprefix(GROUP) for sender in senders if sender.startswith(GROUP))
        name, number, marks = row.group or "", next(numbers, ""), marks.shared or marks
    folder = f"{as_file_name(name).lstrip('.~')}_{number}_assignsubmission_file"
    pages = recipient.pages(marks) if number else {}
    return {f"{folder}/{file}": page for file, page in pages.items()}
