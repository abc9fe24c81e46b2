"""Finds the mistakes that many students share, in their code and in their written answers."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, field
from math import inf

from perckit.checking.judging.verdict import Verdict
from perckit.checking.reading.statements import defined, line_numbers, parse
from perckit.checking.results.values import digest
from perclib.gradebook import rubrics
from perclib.gradebook.marks import Mark, StudentMarks

LONGEST_SAMPLE = 40  # lines


@dataclass(frozen=True)
class SharedMistake:
    """Students who made one known mistake, or who got one diagnosis."""

    verdict: Verdict
    sample: str
    students: list[StudentMarks]
    lost: float  # marks, in all
    faulty_lines: set[str]  # those of their answers in which one change puts all right
    answer: str  # the whole of the sample's

    @property
    def to_paste(self) -> str:
        """The code that declares it as a known mistake."""
        code = f"r'''\n{self.answer.strip()}\n'''"
        code = repr(self.answer) if "'''" in self.answer else code
        name = f"{self.verdict.name}-{digest(self.answer)[:4]}"
        advice = re.sub(r" One change on .*? pass\.", "", f" {self.verdict.message}").strip()
        return f"Mistake(\n    {name!r},\n    {advice!r},\n    {code},\n),"


@dataclass(frozen=True)
class Misconception:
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
class CostlyItem:
    """One item of a rubric, on which written answers lost marks."""

    mark: Mark  # anybody's, for its title
    item: rubrics.Item
    students: set[str] = field(default_factory=set)
    with_nothing: int = 0  # how many others a marker gave 0, by whatever item

    @property
    def lost(self) -> float:
        return abs(self.item.points) * len(self.students)


Topic = Misconception | CostlyItem  # something to teach again


def is_accepted(mark: Mark) -> bool:
    """Whether a marker gave it full marks, whatever its tests found."""
    return mark.overruled and (mark.by_hand or 0) >= mark.max_score


def shared_mistakes(students: list[StudentMarks]) -> list[SharedMistake]:
    """The wrong answers in groups: the largest first, and of equals the costliest."""
    alike: dict[tuple[str, str], list[tuple[StudentMarks, Verdict, Mark]]] = defaultdict(list)
    for student in students:
        for mark in student.marks:
            verdict = mark.verdict
            if verdict and verdict.status == "wrong" and not (is_accepted(mark) or verdict.cause):
                finding = "" if verdict.by_asserts else verdict.finding
                key = verdict.name, verdict.mistake or finding or verdict.behaviour
                alike[key].append((student, verdict, mark))
    groups = []
    for members in alike.values():
        # The shortest answer shows the mistake with the least around it.
        _, verdict, shortest = min(members, key=lambda member: len(member[2].answer) or inf)
        lost = sum(mark.max_score - (mark.earned or 0) for *_, mark in members)
        sample = _sample(shortest.answer, verdict.name)
        lines = {_code_of(each.source) for _, each, _ in members if each.one_edit} - {""}
        # One answer may fail several of an instructor's own tests.
        who = list({student.student: student for student, *_ in members}.values())
        groups.append(SharedMistake(verdict, sample, who, lost, lines, shortest.answer))
    return sorted(groups, key=weight, reverse=True)


def misconceptions(named: list[SharedMistake], students: list[StudentMarks]) -> list[Misconception]:
    """The known mistakes by name, the commonest first.

    A diagnosis needs the whole answer to behave as the mistake does, which a second slip spoils.
    So a wrong answer also counts if it has a line that was the one fault of another's.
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
                elif verdict.status == "wrong" and not is_accepted(mark):
                    wrong[verdict.name, line].append(student)
    found: dict[str | None, Misconception] = defaultdict(lambda: Misconception([], []))
    for group in named:
        found[group.verdict.mistake].groups.append(group)
    for misconception in found.values():
        others = {
            student.student: student
            for group in misconception.groups
            for line in sorted(group.faulty_lines - right[group.verdict.name])
            for student in wrong[group.verdict.name, line]
        }
        misconception.among_others.extend(
            [others[each] for each in sorted(others.keys() - misconception.students)]
        )
    return sorted(found.values(), key=weight, reverse=True)


def _code_of(line: str) -> str:
    return "".join(line.partition("#")[0].split())


def costly_items(students: list[StudentMarks]) -> list[CostlyItem]:
    found: dict[tuple[str, str, object], CostlyItem] = {}
    zeros: dict[tuple[str, str], set[str]] = defaultdict(set)
    for student in students:
        for mark in student.marks:
            if mark.by_hand == 0:
                zeros[mark.notebook, mark.cell].add(student.student)
            for item in mark.costly:
                key = mark.notebook, mark.cell, item.id
                found.setdefault(key, CostlyItem(mark, item)).students.add(student.student)
    for each in found.values():
        each.with_nothing = len(zeros[each.mark.notebook, each.mark.cell] - each.students)
    return list(found.values())


def weight(mistake: SharedMistake | Topic) -> tuple[int, float]:
    """For sorting: how many students it concerns, and then how many marks it cost."""
    return len(mistake.students), mistake.lost


def _sample(answer: str, name: str) -> str:
    """The answer without its docstrings, which everyone shares; of a class, the one method."""
    lines = answer.split("\n")
    kept = set(range(1, len(lines) + 1))
    if "." in name and (method := defined(answer).get(name)):
        kept &= line_numbers(method)
    for node in ast.walk(parse(answer)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            kept -= line_numbers(node.body[0]) - {node.lineno}
    shown = [lines[number - 1] for number in sorted(kept) if lines[number - 1].strip()]
    return "\n".join(shown[:LONGEST_SAMPLE] + ["# …"] * (len(shown) > LONGEST_SAMPLE))
