"""The file that Blackboard's Grade Center downloads for working offline, and uploads again."""

import re

from perclib.errors import CourseError
from perclib.lms.sheets import Sheet, assignments_column
from perclib.students.table import Table, simplified

# As in "Homework 1 [Total Pts: 25 Score] |409586". By the id Blackboard knows the column again.
COLUMN = re.compile(
    r"(?P<title>.*?)\s*(?:\[[^\[\]:]*:\D*(?P<points>\d[\d.,]*)\s*(?P<shown>[^\[\]]*)\])?"
    r"\s*\|(?P<id>\d+)",
    re.DOTALL,
)
PERCENTAGE = re.compile(r"p[eo]rcent|pourcent|prozent", re.IGNORECASE)
NOT_A_NUMBER = re.compile(r"letter|text|complete", re.IGNORECASE)


def sheet(table: Table, assignment: str, heading: str | None) -> Sheet:
    headings = table.headings.texts
    titles = {i: parts for i, text in enumerate(headings) if (parts := COLUMN.fullmatch(text))}
    if not titles:
        raise CourseError(
            f"{table.path.name} is not from Blackboard's Grade Center: no heading ends in a "
            "column's id, such as |409586. Choose Work Offline, Download."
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
    comments = beside.get("feedbacktolearner", beside.get("feedbacktouser"))
    format = beside.get("feedbackformat")
    return Sheet(
        marks,
        lambda _: "100" if PERCENTAGE.search(shown) else points,
        untouchable=("exempt", "exempted"),
        comments=comments,
        comment_format=None if format is None else (format, "SMART_TEXT"),
    )
