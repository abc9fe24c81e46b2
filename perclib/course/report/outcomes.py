"""What became of one mark, in a word and a sign that both pages share."""

from enum import Enum

from perclib.course.marks import Mark


class Outcome(Enum):
    RIGHT = "✓", "Right"
    PARTLY = "◐", "Partly right"
    WRONG = "✗", "Not yet right"
    BLANK = "○", "Not attempted"
    WAITING = "…", "Waiting to be marked"
    UNMARKED = "–", "Carries no marks"

    def __init__(self, sign: str, words: str) -> None:
        self.sign = sign
        self.words = words


BY_VERDICT = {"right": Outcome.RIGHT, "wrong": Outcome.WRONG, "not-attempted": Outcome.BLANK}


def outcome(mark: Mark) -> Outcome:
    """The score decides, since a marker may have overruled the verdict."""
    if mark.score is None:
        return Outcome.WAITING
    judged = BY_VERDICT[mark.verdict.status] if mark.verdict else None
    if mark.max_score == 0:
        return judged or Outcome.UNMARKED
    if mark.score > 0:
        return Outcome.RIGHT if mark.score >= mark.max_score else Outcome.PARTLY
    blank = judged is Outcome.BLANK or mark.untouched
    return Outcome.BLANK if blank else Outcome.WRONG
