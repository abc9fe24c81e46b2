"""How near partial credit comes to the fair share of wrong answers.

    python benchmarks/credit/measure.py benchmarks/credit/held_out.toml [--each]

Each answer takes its place in the lesson's solved notebook, which the real grader runs with the
default settings. The answers and their fair shares are model-labelled. Tune on tuning.toml alone.
"""

import argparse
import tomllib
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode

from perclib.course.folder import Course
from perclib.course.regions import flags
from perclib.exercises.cells import ExerciseCells, exercise_cells
from perclib.gradebook.facts import TestResult
from perclib.grading.assignment import Assignment
from perclib.grading.job import Job
from perclib.grading.running.display_cells import declarations
from perclib.grading.running.runner import Runner

COURSE = Course(Path(__file__).resolve().parents[2])
NEAR = 0.25


class Graded(NamedTuple):
    label: dict[str, Any]
    result: TestResult
    weight: float  # the exercise's part of the marks that the lesson's tests give

    @property
    def share(self) -> float:
        return self.result.score / self.result.max_score


def graded(lesson: str, labels: list[dict[str, Any]]) -> Iterator[Graded]:
    assignment = Assignment(COURSE, lesson)
    (source,) = assignment.sources
    places = {each.exercise.name: each for each in exercise_cells(source, assignment.catalogue)}
    points = sum(flags(each.test)["points"] for each in places.values())
    with Runner([source], assignment.catalogue, keys=COURSE.private / "keys") as runner:
        for label in labels:
            notebook = answered(source, place := places[label["exercise"]], label["code"])
            outcome = runner.run(Job("student", lesson, notebook, assignment.files))
            yield Graded(label, outcome.tests[-1], flags(place.test)["points"] / points)


def answered(source: NotebookNode, place: ExerciseCells, code: str) -> NotebookNode:
    """The notebook's definitions as far as one exercise's test, with `code` for its answer."""
    cells = deepcopy(source.cells[: source.cells.index(place.test) + 1])
    cells[source.cells.index(place.answer)].source = code
    cells[-1].metadata.nbgrader.points = 100  # some exercises are optional, and have none
    for cell in cells[:-1]:
        if cell.cell_type == "code" and not flags(cell).get("solution"):
            cell.source, cell.metadata = declarations(cell), NotebookNode(nbgrader={"locked": True})
    return NotebookNode(source, cells=cells)


def summarise(answers: list[Graded]) -> None:
    near = sum(abs(each.share - each.label["share"]) <= NEAR + 1e-9 for each in answers)
    print(f"Within {NEAR} of the fair share: {near} of {len(answers)} ({near / len(answers):.1%})")
    ranked = [(a, b) for a, b in permutations(answers, 2) if a.label["share"] < b.label["share"]]
    alike = [(a, b) for a, b in ranked if a.result.name == b.result.name]
    for which, pairs in (("in one exercise", alike), ("in any two", ranked)):
        wrong = sum(round(worse.share, 2) > round(better.share, 2) for worse, better in pairs)
        tied = sum(round(worse.share, 2) == round(better.share, 2) for worse, better in pairs)
        figures = f"{wrong} of {len(pairs)} pairs ({wrong / len(pairs):.1%}); {tied} are tied"
        print(f"The worse answer earns more, {which}: {figures}")

    best: dict[tuple[str, str], float] = {}
    for each in (each for each in answers if each.label["kind"] == "non-answer"):
        place = each.label["lesson"], each.result.name
        best[place] = max(best.get(place, 0), each.share * each.weight)
    lessons: Counter[str] = Counter()
    for (lesson, _), part in best.items():
        lessons[lesson] += round(1000 * part)
    print(f"Non-answers earn at most {max(lessons.values()) / 1000:.1%} of a lesson's tests")
    lines = [(v.line, a.label["line"]) for a in answers if (v := a.result.verdict) and v.line]
    print(
        f"A line is shown for {len(lines)}, and is the tutor's for {sum(a == b for a, b in lines)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--each", action="store_true", help="show each answer's mark and advice")
    options = parser.parse_args()
    labels = tomllib.loads(options.file.read_text("utf-8"))["answer"]
    answers: list[Graded] = []
    for lesson in dict.fromkeys(label["lesson"] for label in labels):
        answers += graded(lesson, [label for label in labels if label["lesson"] == lesson])
    for number, each in enumerate(answers if options.each else ()):
        label, verdict = each.label, each.result.verdict
        print(
            f"{number} {each.result.name}: {label['share']}, line {label['line']}. {label['fault']}"
        )
        print(f"    {each.result.credit}\n    {verdict and (verdict.line, verdict.message)}")
    summarise(answers)


if __name__ == "__main__":
    main()
