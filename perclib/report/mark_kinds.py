"""Names each mark for what it is, such as right or not attempted, with a sign and in words."""

from enum import Enum

from perclib.gradebook.marks import Mark


class MarkKind(Enum):
    RIGHT = "✓", "Right"
    PARTLY = "◐", "Partly right"
    WRONG = "✗", "Not yet right"
    BLANK = "○", "Not attempted"
    OVERRULED = "✎", "Marked by hand"
    UNREAD = "?", "Could not be read"
    WAITING = "…", "Waiting to be marked"
    UNMARKED = "–", "Carries no marks"

    def __init__(self, sign: str, words: str) -> None:
        self.sign = sign
        self.words = words


BY_VERDICT = {"right": MarkKind.RIGHT, "wrong": MarkKind.WRONG, "not-attempted": MarkKind.BLANK}


def mark_kind(mark: Mark) -> MarkKind:
    """What kind of mark it is. Extra credit says nothing of that, and is left out."""
    if mark.earned is None:
        return MarkKind.WAITING
    if mark.overruled:
        return MarkKind.OVERRULED
    if mark.unread and mark.by_hand is None and not mark.earned:
        return MarkKind.UNREAD
    judged = BY_VERDICT[mark.verdict.status] if mark.verdict else None
    if mark.max_score == 0:
        return judged or MarkKind.UNMARKED
    earned = mark.earned if mark.kept_over is None else mark.kept_over
    if earned > 0:
        return MarkKind.RIGHT if earned >= mark.max_score else MarkKind.PARTLY
    blank = judged is MarkKind.BLANK or mark.untouched
    return MarkKind.BLANK if blank else MarkKind.WRONG
