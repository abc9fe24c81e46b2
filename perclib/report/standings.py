"""What became of one mark, in a word and a sign that both pages share."""

from enum import Enum

from perclib.gradebook.marks import Mark


class Standing(Enum):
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


BY_VERDICT = {"right": Standing.RIGHT, "wrong": Standing.WRONG, "not-attempted": Standing.BLANK}


def standing(mark: Mark) -> Standing:
    """Extra credit changes nothing here: it says nothing of whether the answer is right."""
    if mark.earned is None:
        return Standing.WAITING
    if mark.overruled:
        return Standing.OVERRULED
    if mark.unread and mark.by_hand is None and not mark.earned:
        return Standing.UNREAD
    judged = BY_VERDICT[mark.verdict.status] if mark.verdict else None
    if mark.max_score == 0:
        return judged or Standing.UNMARKED
    earned = mark.earned if mark.kept_over is None else mark.kept_over
    if earned > 0:
        return Standing.RIGHT if earned >= mark.max_score else Standing.PARTLY
    blank = judged is Standing.BLANK or mark.untouched
    return Standing.BLANK if blank else Standing.WRONG
