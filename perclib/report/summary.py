"""What a class's marks add up to: the figures behind the class report."""

import ast
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, inf
from statistics import fmean, median

from perckit.checking.judge import Verdict
from perckit.checking.statements import defined, parse
from perclib.gradebook import rubrics
from perclib.gradebook.marks import Mark, StudentMarks, by_work
from perclib.report.standings import Standing, standing

MOST_BARS = 16
LONGEST_SAMPLE = 40  # lines


@dataclass(frozen=True)
class Bar:
    """The marks from `low` up to the next bar's."""

    low: int
    count: int


@dataclass
class QuestionSummary:
    """How the class did on one exercise, test or written answer."""

    mark: Mark  # anybody's, for its name and maximum
    standings: Counter[Standing] = field(default_factory=Counter)
    scores: list[float] = field(default_factory=list)
    applied: Counter[rubrics.Item] = field(default_factory=Counter)
    passed: int = 0

    @property
    def pass_rate(self) -> float:
        return self.passed / self.standings.total()

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None


@dataclass(frozen=True)
class SharedMistake:
    """Students who made one known mistake, or who got one diagnosis."""

    verdict: Verdict
    sample: str
    students: list[StudentMarks]
    lost: float  # marks, in all
    faulty_lines: set[str]  # those of their answers in which one change puts all right


@dataclass(frozen=True)
class Idea:
    """One misconception, in however many exercises it shows."""

    groups: list[SharedMistake]  # the largest first
    # Who has it beside another mistake, and so got another diagnosis or none.
    among_others: list[StudentMarks]

    @property
    def students(self) -> set[str]:
        diagnosed = [each for group in self.groups for each in group.students]
        return {each.student for each in (*diagnosed, *self.among_others)}

    @property
    def lost(self) -> float:
        return sum(group.lost for group in self.groups)


@dataclass
class Shortfall:
    """One item of a rubric, on which written answers lost marks."""

    mark: Mark  # anybody's, for its title
    item: rubrics.Item
    students: set[str] = field(default_factory=set)
    with_nothing: int = 0  # how many others a marker gave 0, by whatever item

    @property
    def lost(self) -> float:
        return abs(self.item.points) * len(self.students)


class Summary:
    """A group's work counts once, and missing or unreadable work is not a zero."""

    def __init__(self, everyone: Sequence[StudentMarks]) -> None:
        self.everyone = everyone
        self.missing = [each for each in everyone if each.status == "missing"]
        works = by_work(everyone).values()
        self.unit = "submission" if any(each.shared for each in everyone) else "student"
        self.review = [each for each in works if _needs_review(each)]
        self.noted = [each for each in works if each.status == "graded" and each.notes]
        self.marked = [
            each for each in works if each.score is not None and each.status != "unreadable"
        ]
        self.items = _items(self.marked)
        self.waiting = sum(item.standings[Standing.WAITING] for item in self.items)
        automatic = sum(item.mark.max_score for item in self.items if not item.mark.written)
        # Half-marked totals would only show whose written answers the marker has reached.
        self.code_only = bool(self.waiting and automatic)
        if self.code_only:
            self.max_score = automatic
            scores = [sum(m.score or 0 for m in s.marks if not m.written) for s in self.marked]
        else:
            self.max_score = max((each.max_score for each in everyone), default=0.0)
            scores = [each.score or 0 for each in self.marked]
        self.median = median(scores) if scores else None
        self.bar_width = max(1, ceil(self.max_score / MOST_BARS))
        self.bars = _bars(scores, self.max_score, self.bar_width)
        groups = _groups(self.marked)
        self.named = [group for group in groups if group.verdict.mistake]
        self.unnamed = [group for group in groups if not group.verdict.mistake]
        self.ideas = _ideas(self.named, self.marked)
        self.shortfalls = _shortfalls(self.marked)
        lessons: list[Idea | Shortfall] = [*self.ideas, *self.shortfalls]
        self.reteach = sorted(lessons, key=_weight, reverse=True)


def _needs_review(student: StudentMarks) -> bool:
    """So does someone who is missing with a note: their work may lie under another id."""
    return bool(student.notes) if student.status == "missing" else student.status != "graded"


def _bars(scores: list[float], max_score: float, width: int) -> list[Bar]:
    last = int(max_score // width)
    counts = Counter(min(max(int(score // width), 0), last) for score in scores)
    return [Bar(index * width, counts[index]) for index in range(last + 1)]


def _items(students: list[StudentMarks]) -> list[QuestionSummary]:
    items: dict[tuple[str, str], QuestionSummary] = {}
    for mark in (mark for student in students for mark in student.marks):
        item = items.setdefault((mark.notebook, mark.cell), QuestionSummary(mark))
        item.standings[standing(mark)] += 1
        item.passed += standing(mark) is Standing.RIGHT or _is_accepted(mark)
        item.applied.update(mark.applied)
        if mark.score is not None:
            item.scores.append(mark.score)
    return list(items.values())


def _is_accepted(mark: Mark) -> bool:
    """By a marker, whatever its tests found."""
    return mark.overruled and (mark.by_hand or 0) >= mark.max_score


def _groups(students: list[StudentMarks]) -> list[SharedMistake]:
    """The largest first, and of equals the costliest."""
    alike: dict[tuple[str, str], list[tuple[StudentMarks, Verdict, Mark]]] = defaultdict(list)
    for student in students:
        for mark in student.marks:
            verdict = mark.verdict
            if verdict and verdict.status == "wrong" and not _is_accepted(mark):
                key = verdict.name, verdict.mistake or verdict.finding or verdict.behaviour
                alike[key].append((student, verdict, mark))
    groups = []
    for members in alike.values():
        # The shortest answer shows the mistake with the least around it.
        _, verdict, shortest = min(members, key=lambda member: len(member[2].answer) or inf)
        lost = sum(mark.max_score - (mark.earned or 0) for *_, mark in members)
        sample = _sample(shortest.answer, verdict.name)
        lines = {_code_of(each.source) for _, each, _ in members if each.one_edit} - {""}
        groups.append(SharedMistake(verdict, sample, [who for who, *_ in members], lost, lines))
    return sorted(groups, key=_weight, reverse=True)


def _ideas(named: list[SharedMistake], students: list[StudentMarks]) -> list[Idea]:
    """A diagnosis needs the whole answer to behave as the known mistake does, which a second slip
    spoils. So a wrong answer also counts if it has a line that was the one fault of another's.
    """
    right: dict[str, set[str]] = defaultdict(set)  # the lines of code, by exercise
    wrong: dict[tuple[str, str], list[StudentMarks]] = defaultdict(list)  # by exercise and line
    for student in students:
        for mark in student.marks:
            if not (verdict := mark.verdict):
                continue
            for line in set(map(_code_of, mark.answer.split("\n"))):
                if verdict.status == "right":
                    right[verdict.name].add(line)
                elif verdict.status == "wrong" and not _is_accepted(mark):
                    wrong[verdict.name, line].append(student)
    ideas: dict[str | None, Idea] = defaultdict(lambda: Idea([], []))
    for group in named:
        ideas[group.verdict.mistake].groups.append(group)
    for idea in ideas.values():
        others = {
            student.student: student
            for group in idea.groups
            for line in sorted(group.faulty_lines - right[group.verdict.name])
            for student in wrong[group.verdict.name, line]
        }
        idea.among_others.extend([others[each] for each in sorted(others.keys() - idea.students)])
    return sorted(ideas.values(), key=_weight, reverse=True)


def _code_of(line: str) -> str:
    return "".join(line.partition("#")[0].split())


def _shortfalls(students: list[StudentMarks]) -> list[Shortfall]:
    found: dict[tuple[str, str, object], Shortfall] = {}
    zeros: dict[tuple[str, str], set[str]] = defaultdict(set)
    for student in students:
        for mark in student.marks:
            if mark.by_hand == 0:
                zeros[mark.notebook, mark.cell].add(student.student)
            for item in mark.costly:
                key = mark.notebook, mark.cell, item.id
                found.setdefault(key, Shortfall(mark, item)).students.add(student.student)
    for each in found.values():
        each.with_nothing = len(zeros[each.mark.notebook, each.mark.cell] - each.students)
    return list(found.values())


def _weight(mistake: SharedMistake | Idea | Shortfall) -> tuple[int, float]:
    return len(mistake.students), mistake.lost


def _sample(answer: str, name: str) -> str:
    """The answer without its docstrings, which everyone shares; of a class, the one method."""
    lines = answer.split("\n")
    kept = set(range(1, len(lines) + 1))
    if "." in name and (method := defined(answer).get(name)):
        kept &= _line_numbers(method)
    for node in ast.walk(parse(answer)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            kept -= _line_numbers(node.body[0]) - {node.lineno}
    shown = [lines[number - 1] for number in sorted(kept) if lines[number - 1].strip()]
    return "\n".join(shown[:LONGEST_SAMPLE] + ["# …"] * (len(shown) > LONGEST_SAMPLE))


def _line_numbers(statement: ast.stmt) -> set[int]:
    return set(range(statement.lineno, (statement.end_lineno or statement.lineno) + 1))
