"""What a class's marks add up to: the figures behind the class report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil
from statistics import fmean, median

from perclib.gradebook import rubrics
from perclib.gradebook.marks import Mark, StudentMarks, by_work
from perclib.gradebook.reasons import EXCUSED
from perclib.report import mistakes
from perclib.report.mark_kinds import MarkKind, mark_kind

MOST_BARS = 16


@dataclass
class QuestionSummary:
    """How the class did on one exercise, test or written answer."""

    mark: Mark  # anybody's, for its name and maximum
    kinds: Counter[MarkKind] = field(default_factory=Counter)
    scores: list[float] = field(default_factory=list)
    applied: Counter[rubrics.Item] = field(default_factory=Counter)
    passed: int = 0

    @property
    def pass_rate(self) -> float:
        return self.passed / self.kinds.total()

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None


class ClassSummary:
    """One assignment's figures. A group counts once, and missing or unreadable work is no zero."""

    def __init__(self, everyone: Sequence[StudentMarks]) -> None:
        self.everyone = everyone
        absent = [each for each in everyone if each.status == "missing"]
        self.handed_in = len(everyone) - len(absent)
        self.missing = [each for each in absent if EXCUSED not in each.reasons]
        works = by_work(everyone).values()
        self.unit = "submission" if any(each.shared for each in everyone) else "student"
        self.review = [each for each in works if _needs_review(each)]
        self.noted = [each for each in works if each.status == "graded" and each.notes]
        self.marked = [
            each for each in works if each.score is not None and each.status != "unreadable"
        ]
        self.items = _items(self.marked)
        self.waiting = sum(item.kinds[MarkKind.WAITING] for item in self.items)
        automatic = sum(item.mark.max_score for item in self.items if not item.mark.written)
        # Half-marked totals would only show whose written answers the marker has reached.
        self.code_only = bool(self.waiting and automatic)
        full = max((each.max_score for each in everyone), default=0.0)
        self.max_score = automatic if self.code_only else full
        self.scores = {each.student: self._score(each) for each in self.marked}
        scores = list(self.scores.values())
        self.median = median(scores) if scores else None
        self.bar_width = max(1, ceil(self.max_score / MOST_BARS))
        self.bars = _bars(scores, self.max_score, self.bar_width)
        groups = mistakes.shared_mistakes(self.marked)
        self.named = [group for group in groups if group.verdict.mistake]
        self.unnamed = [group for group in groups if not group.verdict.mistake]
        self.misconceptions = mistakes.misconceptions(self.named, self.marked)
        self.costly_items = mistakes.costly_items(self.marked)
        topics: list[mistakes.Topic] = [*self.misconceptions, *self.costly_items]
        self.reteach = sorted(topics, key=mistakes.weight, reverse=True)

    def _score(self, work: StudentMarks) -> float:
        if self.code_only:
            return sum(mark.score or 0 for mark in work.marks if not mark.written)
        return work.score or 0


def _needs_review(student: StudentMarks) -> bool:
    """Whether a person should look. If missing with a note, the work may have another id."""
    if student.status == "missing":
        return bool(student.notes) and EXCUSED not in student.reasons
    return student.status != "graded"


def _bars(scores: list[float], max_score: float, width: int) -> dict[int, int]:
    """How many marks each bar of the histogram holds, by the mark at which it begins."""
    last = int(max_score // width)
    counts = Counter(min(max(int(score // width), 0), last) for score in scores)
    return {index * width: counts[index] for index in range(last + 1)}


def _items(students: list[StudentMarks]) -> list[QuestionSummary]:
    items: dict[tuple[str, str], QuestionSummary] = {}
    for mark in (mark for student in students for mark in student.marks):
        item = items.setdefault((mark.notebook, mark.cell), QuestionSummary(mark))
        item.kinds[mark_kind(mark)] += 1
        item.passed += mark_kind(mark) is MarkKind.RIGHT or mistakes.is_accepted(mark)
        item.applied.update(mark.applied)
        if mark.score is not None:
            item.scores.append(mark.score)
    return list(items.values())
