"""Why a mark is as it is, or why it may not go out yet. Code reads the kind, people the text."""

from dataclasses import dataclass
from typing import Literal, get_args

# Only says something.
Note = Literal[
    "repair",
    "attempts",
    "late",
    "no-time",
    "matching",
    "draft",
    "withdrawn",
    "excused",
    "slip-days",
]
# Holds the mark back until a person clears it.
Review = Literal[
    "grader",  # it had to guess
    "collect",  # it left a file out
    "whose",  # the work may be another student's
    "timestamp",
    "late-flag",
    "due-date",  # the penalty rests on one that is in doubt
    "lapsed",  # the answer changed after it was marked by hand
    "points",
    "regraded",  # the automatic mark changed after it was overruled
    "rubric",
    "asked",
    "flagged",
]
# Holds the mark back until what is lacking is there.
Unfinished = Literal[
    "not-graded", "unmarked", "no-mark", "several-versions", "no-zone", "unclaimed"
]
# The mark is for other work, or from other tests. Not even --so-far lets it out.
OutOfDate = Literal["not-collected", "new-work", "new-tests"]

NOTES, REVIEWS, OUT_OF_DATE = (frozenset(get_args(kinds)) for kinds in (Note, Review, OutOfDate))
FOR_THE_STUDENT = frozenset(
    {"repair", "attempts", "late", "no-time", "slip-days"}
    | {"grader", "collect", "timestamp", "late-flag"}
)


@dataclass(frozen=True)
class Reason:
    kind: Note | Review | Unfinished | OutOfDate
    text: str
    cell: str = ""  # the path of the cell in doubt; empty for the whole submission
    about: str = ""  # what it was found in: a review stays cleared only while this is the same


NOT_GRADED = Reason("not-graded", "Handed in, but not graded yet. Run `perclib grade`.")
NOT_COLLECTED = Reason(
    "not-collected", "The LMS has work that is not collected yet. Download it, and collect again."
)
NEW_WORK = Reason(
    "new-work", "What was handed in has changed since it was graded. Run `perclib grade`."
)
NEW_TESTS = Reason(
    "new-tests", "The tests have changed since this was graded. Run `perclib grade`."
)
NOTHING_COLLECTED = Reason("not-collected", "It is due, but no work has been collected yet.")
NAMESAKES = Reason(
    "matching",
    "Work came in under this name, but it cannot be told whose it is. Give a roster with the "
    "download's ids: for Brightspace, in a column headed Brightspace ID.",
)
LEFT_WITHOUT_WORK = Reason(
    "unclaimed",
    "A new roster has left them without work. If that is right, give them a row of 0 points in "
    "adjustments.csv.",
)
UNCLAIMED = Reason(
    "unclaimed",
    "Work came in under this name with other ids, and may be theirs. If so, collect that "
    "assignment again with a roster that has the download's ids (for Brightspace, in a column "
    "headed Brightspace ID); if not, give both students a row in it.",
)
OWN_DAYS = Reason("slip-days", "A member with more slip days left has less of a late penalty.")
EXCUSED = Reason("excused", "Excused: this assignment is left out of the total for the term.")
UNMARKED = Reason("unmarked", "A written answer waits for a marker.")
NO_MARK = Reason("no-mark", "The work is unreadable, and has no mark by hand.")
FLAGGED = Reason("flagged", "A marker has flagged this work.")
SEVERAL_VERSIONS = Reason(
    "several-versions", "The group has handed in different versions, so it has no common mark yet."
)
NO_ZONE = Reason(
    "no-zone",
    "This may be late, but the LMS's time names no zone, so no penalty is taken. "
    'Set c.Deadlines.timezone, such as "Europe/Berlin".',
)
NO_TIME = Reason(
    "no-time", "It is not known when this was handed in, so no late penalty is applied."
)
EARLIER_TIME = Reason("no-time", "This came with no time, so that of the attempt before it counts.")
DRAFT = Reason("draft", "The LMS has a draft, which has not been handed in.")
WITHDRAWN = Reason("withdrawn", "The work has been withdrawn in the LMS.")
