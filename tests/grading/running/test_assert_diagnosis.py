"""A course of model answers and plain asserts gets a wrong line and a true sentence."""

import html
import json
import re

import pytest

from perclib.exercises import Mistake
from perclib.gradebook.opening import class_marks
from perclib.grading.grade import grade
from perclib.lms.export.own_formats import as_json
from perclib.report.command import report
from tests.grading.classroom import (
    ASSIGNMENT,
    Work,
    answer,
    cell,
    hand_in,
    marking,
    write_course,
    write_lesson,
)

SECRET = 7319
SQUARES = """def squares(n):
    found = []
    for k in range(1, n + 1):
        found.append(k**2)
    return found"""
TOTAL = "def total(n):\n    model_secret = squares(n)\n    return sum(model_secret)"
MEAN = "count = len(SIDES)\nmean = sum(SIDES) / count"
RIGHT = {
    "answer-squares": SQUARES,
    "answer-total": "def total(n):\n    parts = squares(n)\n    return sum(parts)",
    "answer-mean": MEAN,
}
STOPS_SHORT = SQUARES.replace("n + 1", "n")
WORK = {
    "right": {},
    "short": {"answer-squares": f"\n\n{STOPS_SHORT}"},
    "short-too": {"answer-squares": "def squares(n):\n    return [i * i for i in range(1, n)]"},
    "cubes": {"answer-squares": SQUARES.replace("**2", "**3")},
    "typo": {"answer-squares": SQUARES.replace("append(k", "append(j")},
    "broken": {"answer-squares": SQUARES.replace("1):", "1)")},
    "both": {
        "answer-squares": STOPS_SHORT,
        "answer-total": RIGHT["answer-total"].replace("sum", "max"),
    },
    "hidden-only": {"answer-squares": SQUARES.replace("k**2", "k**2 if k < 99 else 0")},
    "tells": {
        "answer-squares": "def squares(n):\n    raise type(f'N{n}Error', (Exception,), {})(n)",
        "answer-total": "def total(n):\n    raise ValueError(squares.__code__.co_consts, In)",
    },
    "unrelated": {"answer-total": "def total(n):\n    return 'many'"},
    "variable": {"answer-mean": MEAN.replace("/", "//")},
    "guess": {"answer-mean": "mean = 3"},
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"), "c.PartialCredit.enabled = True")
    (course.root / "exercises" / ASSIGNMENT / "shapes.py").unlink()
    hidden = f"assert squares({SECRET})[-1] == {SECRET}**2"
    write_lesson(
        course,
        [
            cell("sides", "SIDES = [1, 2, 4]", locked=True),
            answer("squares", SQUARES, 1),
            answer("total", TOTAL, 1),
            marking("one", "assert squares(1) == [1]", 1, "assert squares(0) == []"),
            marking("squares", "assert squares(3) == [1, 4, 9]", 2, hidden),
            cell("used", "five = total(2)", locked=True),
            marking("total", "assert five == 5", 4, "assert total(4) == 30"),
            answer("mean", MEAN, 0),
            marking("mean", "assert mean > 0", 8, "assert abs(mean - 7 / 3) < 1e-9"),
        ],
    )
    for student, answers in WORK.items():
        hand_in(course, student, Work.of(course, RIGHT | answers))
    hand_in(course, "blank", Work.of(course, {}))
    grade(course, ASSIGNMENT, jobs=2)
    return course


@pytest.fixture(scope="module")
def exported(course):
    return {each["student"]: each for each in json.loads(as_json(class_marks(course, ASSIGNMENT)))}


@pytest.fixture(scope="module")
def pages(course):
    found = {"class": report(course, ASSIGNMENT)}
    found |= {name: course.path("feedback", name, ASSIGNMENT, "shapes.html") for name in WORK}
    return {name: path.read_text("utf-8") for name, path in found.items()}


@pytest.mark.parametrize(
    ("student", "marks", "test", "line", "words"),
    [
        ("short", 8, "squares", 5, "One change on line 5 would make this test pass."),
        ("short", 8, "total", None, "passes once your earlier answers are right"),
        ("short-too", 8, "one", 2, "line 2"),
        ("cubes", 9, "squares", 4, "line 4"),
        ("typo", 8, "squares", 4, "does not know a name on that line"),
        ("broken", 8, "squares", 3, "cannot read"),
        ("both", 8, "total", 3, "line 3"),
        ("unrelated", 11, "total", None, "does not accept its result"),
        ("variable", 7, "mean", 2, "line 2"),
        ("guess", 7, "mean", None, "does not accept its result"),
    ],
)
def test_the_export_and_the_feedback_have_it(exported, pages, student, marks, test, line, words):
    found = exported[student]["exercises"][f"test-{test}"]
    assert (exported[student]["auto_score"], found["line"]) == (marks, line)
    assert words in found["diagnosis"]
    assert words in pages[student]


def test_right_and_blank_work_get_none(exported):
    for student in ("right", "blank"):
        assert {test["diagnosis"] for test in exported[student]["exercises"].values()} == {None}


def test_feedback_still_shows_the_visible_line_that_failed_and_nothing_hidden(exported, pages):
    assert "This line of the test failed" in pages["cubes"]
    for student in WORK:
        told = pages[student] + json.dumps(exported[student])
        assert str(SECRET) not in told
        assert "model_secret" not in told


def test_the_class_report_groups_a_mistake_and_offers_it_to_paste(pages):
    cards = re.findall(r"<article.*?</article>", pages["class"], re.DOTALL)
    (card,) = (each for each in cards if "short-too" in each and "<code>squares" in each)
    assert "3 students" in card
    assert not any("earlier answers" in each for each in cards)
    assert "cubes" not in card
    text = html.unescape(re.sub(r"<[^>]*>", "", card))
    mistake = eval(text[text.index("Mistake(") :].strip().removesuffix(","), {"Mistake": Mistake})
    assert mistake.code.strip() == WORK["short-too"]["answer-squares"]
