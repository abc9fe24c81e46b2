"""What became of one mark, in a word and a sign that both pages share."""

from enum import Enum

from perclib.gradebook.marks import Mark


class Standing(Enum):
    RIGHT = "✓", "Right"
    PARTLY = "◐", "Partly right"
    WRONG = "✗", "Not yet right"
    BLANK = "○", "Not attempted"
    WAITING = "…", "Waiting to be marked"
    UNMARKED = "–", "Carries no marks"

    def __init__(self, sign: str, words: str) -> None:
        self.sign = sign
        self.words = words


BY_VERDICT = {"right": Standing.RIGHT, "wrong": Standing.WRONG, "not-attempted": Standing.BLANK}


def standing(mark: Mark) -> Standing:
    """The score decides, since a marker may have overruled the verdict."""
    if mark.score is None:
        return Standing.WAITING
    judged = BY_VERDICT[mark.verdict.status] if mark.verdict else None
    if mark.max_score == 0:
        return judged or Standing.UNMARKED
    if mark.score > 0:
        return Standing.RIGHT if mark.score >= mark.max_score else Standing.PARTLY
    blank = judged is Standing.BLANK or mark.untouched
    return Standing.BLANK if blank else Standing.WRONG
