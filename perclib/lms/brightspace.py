"""Brightspace: its download, its file of grades, and the zip that Add Feedback Files takes."""

import re
from dataclasses import replace

from dateutil import parser

from perclib.errors import CourseError
from perclib.lms.interface import Recipient, Sheet, assignments_column
from perclib.lms.roster import Listed, students_in
from perclib.lms.uploads import Download, Upload, labelled
from perclib.students.identity import Person
from perclib.students.table import Table

NAME = "Brightspace"
TEMPLATE_MENU = "Grades > Enter Grades > Export"

# As in "1234-56 - Alex Kim - Mar 29, 2018 1205 PM - lesson.ipynb". It may also name a folder.
LABEL = re.compile(
    r"(?P<label>(?P<user>\d+)-\d+ - (?P<name>.+?) - (?P<day>(?:(?! - ).)*\d{4}\S*(?: \S+)??)"
    r" (?P<hour>\d\d?)[_.:]?(?P<minute>\d\d)(?P<half>\s?[AP]M)?)(?: - (?P<file>.+))?"
)
COLUMN = re.compile(r"(?P<title>.*) Points Grade(?: <.*?MaxPoints:(?P<points>[\d.,]+).*>)?", re.I)
END = "End-of-Line Indicator"
NO_TIME = "the time in its name cannot be read; download it with Brightspace set to English"


def uploads(download: Download) -> list[Upload]:
    """Whose each file is. Its number tells namesakes apart, but no exported list has it."""
    groups = {getattr(person, "group", None) for person in download.people}
    found = []
    for file, label, parts in labelled(download.files, LABEL):
        person = Person(label["name"], {"download": label["user"]})
        upload = Upload(file, f"{NAME} {label['user']}", person, parts)
        if (group := person.name.partition(" - ")[0]) in groups:
            upload = replace(upload, sender=f"{NAME} group {label['user']}", group=group)
        if time := _time(label):
            upload = replace(upload, time=time, order=int(re.sub(r"\D", "", time)))
        else:
            upload = upload.leave_out(NO_TIME)
        found += [upload] if parts else []
    return found


def _time(label: re.Match[str]) -> str | None:
    """The time in a name. None also for a day such as 05-03-2027, which is ambiguous."""
    text = f"{label['day']} {label['hour']}:{label['minute']}{label['half'] or ''}"
    try:
        return None if re.match(r"\d\d?\W\d\d?\W", text) else str(parser.parse(text))
    except (ValueError, OverflowError):
        return None


def roster(table: Table) -> list[Listed] | None:
    """The students, without the # that Brightspace puts before each id."""
    if table.column(END, "OrgDefinedId") is None:
        return None
    bare = [
        replace(row, texts=[text.removeprefix("#") for text in row.texts]) for row in table.rows
    ]
    return students_in(replace(table, rows=bare))


def sheet(table: Table, assignment: str, heading: str | None) -> Sheet:
    """Where the marks go. Brightspace's import wants no names, and only the marks that change."""
    end, titles = table.column(END), table.matching(COLUMN)
    if end is None or not titles:
        raise CourseError(
            f"{table.path.name} lacks Brightspace's columns Points Grade and {END}. "
            f"Choose {TEMPLATE_MENU}, and tick Points grade."
        )
    marks = assignments_column(table, titles, heading or assignment)
    ids = [i for i in map(table.column, ("OrgDefinedId", "Username")) if i is not None]
    points = titles[marks]["points"] or ""
    kept = [*ids, marks, end]
    return Sheet(marks, lambda _: points, ("exempt",), kept=kept, only_marked_rows=True)


def feedback(recipient: Recipient) -> dict[str, bytes]:
    """The pages, under the start of a name in the download, by which Brightspace goes."""
    marks, author = recipient.marks, recipient.author
    if not author or not (author.is_group or author.student == marks.student):
        return {}
    for label in filter(None, map(LABEL.fullmatch, recipient.names)):
        start = label["label"] + (" - " if label["file"] else "/")
        pages = recipient.pages(marks.shared if author.is_group and marks.shared else marks)
        return {start + name: page for name, page in pages.items()}
    return {}
