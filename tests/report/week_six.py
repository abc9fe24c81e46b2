"""A simulated class part of the way through a term. It is made of facts, so nothing runs."""

from random import Random

from nbformat.v4 import new_markdown_cell

from perckit.checking.judging.verdict import Verdict
from perclib.gradebook.facts import (
    Answer,
    Attempt,
    ClassList,
    Delivery,
    Enrolment,
    HandMark,
    NotebookResult,
    Run,
    TestResult,
)
from perclib.gradebook.opening import for_writing
from tests.grading import classroom
from tests.report.marked import TAGS

WEEKS = ["1-squares", "2-cubes", "3-prisms", "4-cones", "5-spheres"]
# A week's mark for code, of 8. The fifth week is not due yet, and the fourth is half marked.
STORIES = {
    "stopped": [8, 7, None, None],
    "never": [None] * 4,
    "skipped": [8, 8, 8, None],
    "excused": [8, 8, None, None],
    "struggles": [8, 7, 2, 1],
    "fell": [8, 8, 8, 3],
    "recovered": [1, None, 8, 8],
    "dropped-the-course": [8, None, None, None],
    "just-joined": [None] * 4,
}
ONLY_IN = {"dropped-the-course": [0], "just-joined": [3]}  # the weeks whose rosters have them
OTHERS = 40


def week_six(root):
    due = {name: f"{2020 if name != WEEKS[-1] else 2999}-10-0{name[0]} 12:00 UTC" for name in WEEKS}
    course = classroom.write_course(root, f"c.Deadlines.due = {due}")
    written = {"solution": True, "grade": True, "points": 2}
    cells = [
        classroom.answer("area", classroom.AREA, 2),
        classroom.marking("area", "assert area(2) == 4", 8),
        classroom.cell("why", "Eight.", new_markdown_cell, **written),
    ]
    course.path("source", "shapes").rename(course.path("source", WEEKS[0]))
    for name in WEEKS:
        classroom.write_lesson(course, cells, assignment=name)
    excuses = "".join(f"excused,{name},excused\n" for name in WEEKS[2:4])
    (root / "adjustments.csv").write_text(f"student,assignment,points\n{excuses}")
    chance = Random(0)
    stories = STORIES | {f"s{n:02}": chance.choices([6, 7, 7, 8], k=4) for n in range(OTHERS)}
    for week, name in enumerate(WEEKS[:4]):
        with for_writing(course, name) as gradebook:
            facts = [ClassList(has_roster=True)]
            for student, scores in stories.items():
                if week in ONLY_IN.get(student, [week]):
                    facts += _facts(student, week, scores[week], gradebook.rules.tests)
            gradebook.add(*facts)
    return course


def _facts(student, week, score, tests):
    name = TAGS if student == "never" else f"Simulated {student}"
    yield Enrolment(name, {"id": student}, True, student=student)
    if score is None:
        return
    yield Attempt(student=student, number=1, source="folder", digest="work")
    mistake = {1: "sides-added", 2: "sides-added", 3: "cubed", 6: "rounded"}.get(score)
    verdict = Verdict("area", "wrong" if score < 8 else "right", mistake=mistake, message="Look.")
    yield Run(
        student=student,
        work="work",
        tests=tests,
        notebooks={"shapes": NotebookResult()},
        answers={"shapes/why": Answer("why")},
        scores={"shapes/test-area": (score, 8)},
        results=[TestResult("shapes", "test-area", "area", score, 8, verdict)],
        effort={"area": (9 if week == 2 else 2, int(score < 7)), TAGS: (50, 50)},
    )
    if week < 3 or student < "s20":
        marked = {"cell": "shapes/why", "work": "work", "answer": "why", "by": "A", "points": 2}
        yield HandMark(student=student, typed=2, **marked)
    if week < 2:  # one of them was sent with another mark
        sent = score + 2 - (student == "fell" and week)
        yield Delivery(student=student, lms="Canvas", mark=sent, score=sent)
