"""Blackboard: its download, and the file that its gradebook gives for working offline."""

import re
from datetime import datetime
from itertools import takewhile

from perclib.errors import CourseError
from perclib.lms.interface import Sheet, assignments_column, in_own_folder
from perclib.lms.uploads import RECEIPT, Download, Upload, labelled
from perclib.students.identity import Person
from perclib.students.table import Table, simplified

NAME = "Blackboard"
TEMPLATE_MENU = "Work Offline > Download (in Ultra, Download Gradebook)"

# The word before the time is "attempt" in the course's language.
LABEL = re.compile(r"(?P<label>.+?_.+?)_[^\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
RECEIPT_NAME = re.compile(r"[^:]+: *(.*) \(([^()]+)\)")
# As in "Homework 1 [Total Pts: 25 Score] |409586". By the id Blackboard knows the column again.
COLUMN = re.compile(
    r"(?P<title>.*?)\s*(?:\[[^\[\]:]*:\D*(?P<points>\d[\d.,]*)\s*(?P<shown>[^\[\]]*)\])?"
    r"\s*\|(?P<id>\d+)",
    re.DOTALL,
)
PERCENTAGE = re.compile(r"p[eo]rcent|pourcent|prozent", re.IGNORECASE)
NOT_A_NUMBER = re.compile(r"letter|text|complete", re.IGNORECASE)

feedback = in_own_folder


def uploads(download: Download) -> list[Upload]:
    """Whose each file is. A group's work has the group's name in place of a user name."""
    named = [entry for entry in labelled(download.files, LABEL) if _moment(entry[1]["time"])]
    # Both the title and a user name may hold underscores. The title is what all labels share.
    labels = {found["label"] for _, found, _ in named}
    senders = [f"{NAME} {label}" for label in labels]
    senders += [s for entry in download.enrolled for s in entry.senders if s.startswith(NAME)]
    columns = zip(*(sender.split("_")[:-1] for sender in senders), strict=False)
    title = sum(1 for _ in takewhile(lambda words: len(set(words)) == 1, columns))
    people = {
        each: Person("", {"login": "_".join(each.split("_")[title or -1 :])}) for each in labels
    }
    for file, found, _ in named:
        if not found["file"] and file.digest:
            who = RECEIPT_NAME.fullmatch(download.first_line(file))
            if who and found["label"].endswith(f"_{who[2]}"):
                people[found["label"]] = Person(who[1], {"login": who[2]})
    owned = []
    for file, found, parts in named:
        label, order = found["label"], int(found["time"].replace("-", ""))
        upload = Upload(
            file, f"{NAME} {label}", people[label], parts, order, _moment(found["time"])
        )
        owned.append(upload if found["file"] else upload.leave_out(RECEIPT))
    return owned


def _moment(text: str) -> str | None:
    try:
        return str(datetime.strptime(text, "%Y-%m-%d-%H-%M-%S"))
    except ValueError:
        return None


def roster(table: Table) -> None:
    """Its file reads as an ordinary roster."""


def sheet(table: Table, assignment: str, heading: str | None) -> Sheet:
    """Where the marks go. Other assignments are dropped: a stale cell would undo a newer mark."""
    headings, titles = table.headings.texts, table.matching(COLUMN)
    if not titles:
        raise CourseError(
            f"{table.path.name} is not from Blackboard's gradebook: no heading ends in a "
            f"column's id, such as |409586. Choose {TEMPLATE_MENU}."
        )
    marks = assignments_column(table, titles, heading or assignment)
    points, shown = titles[marks]["points"] or "", titles[marks]["shown"] or ""
    if NOT_A_NUMBER.search(shown):
        raise CourseError(
            f"{headings[marks]!r} takes no points. In Blackboard, set its Primary Display to "
            "Score, and download it again."
        )
    # The columns for comments follow that of their marks, if they were downloaded at all.
    end = min((i for i in titles if i > marks), default=len(headings))
    beside = {simplified(headings[i]): i for i in range(marks + 1, end)}
    format = beside.get("feedbackformat")
    return Sheet(
        marks,
        lambda _: "100" if PERCENTAGE.search(shown) else points,
        untouchable=("exempt", "exempted"),
        comments=beside.get("feedbacktolearner", beside.get("feedbacktouser")),
        comment_format=None if format is None else (format, "SMART_TEXT"),
        kept=[*range(min(titles)), *range(marks, end)],
    )
