"""Stepping through a failing case."""

from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup

from perckit.checking.replay.recording import record
from perckit.checking.replay.render import replay_html
from perckit.checking.replay.variables import brief
from perckit.checking.running.sources import run_as_cell
from perclib.exercises import Case, Exercise
from perclib.exercises.catalogue import Catalogue
from tests.perckit.checking.test_check import DOUBLE, GROW, KEYS

TOTAL = """def total(x):
    found, count = 0, 0
    for a in x:
        if a > 0:
            found += a
            count += 1
    return found, count"""
KEY = Catalogue(
    [
        Exercise(
            name="total",
            correct=[TOTAL],
            cases=[Case("Three", "total(x)", x=np.array([2, -1, 3]))],
            steps=[Case(f"Up to {n}", f"total(range(1, {n} + 1))") for n in (19, 20)],
        )
    ]
).key("total")


def replay(source, key=KEY, case=None, seconds=60):
    namespace = {"np": np, "__name__": "__main__"}
    run_as_cell(source, namespace)
    return record(key, case or key.cases[0], namespace, seconds)


def rows(events):
    return [row for event in events for row in (event, *rows(event.inside))]


def notes(found):
    return [(row.text, row.note) for row in rows(found.calls) if row.note]


def test_each_line_comes_with_what_it_changed():
    found = replay(TOTAL.replace("+= a", "-= a"))
    assert [(row.line, row.changes, row.outcome) for row in rows(found.calls)][:9] == [
        (0, {"x": "[2, -1, 3]  # array, shape (3,)"}, ""),
        (2, {"found": "0", "count": "0"}, ""),
        (3, {}, "3 passes"),
        (0, {"a": "2"}, ""),
        (4, {}, "is True"),
        (5, {"found": "-2"}, ""),
        (6, {"count": "1"}, ""),
        (0, {"a": "-1"}, ""),
        (4, {}, "is False"),
    ]
    assert rows(found.calls)[-1].outcome == "returns (-5, 2)"


@pytest.mark.parametrize(
    ("old", "new", "line", "note"),
    [
        ("+= a", "-= a", "found -= a", "`found` gets its last value here. The check expects `5`"),
        (
            "    return",
            "    count *= 2\n    return",
            "count *= 2",
            "`count` had the expected value",
        ),
        ("0, 0", "np.zeros(1), 0", "found, count = np.zeros(1), 0", "shape (1,), and not a single"),
        ("+= a", "+= a[0]", "found += a[0]", "It stops here, with `IndexError`."),
        ("return found, count", "print(found)", "The function ends", "expects `[5, 2]`"),
        (
            "count += 1",
            "pass",
            "return found, count",
            "`count` still has the value that it started",
        ),
        ("in x:", "in [*range(999), None]:", "if a > 0:", "It stops here, with `TypeError`."),
    ],
)
def test_it_marks_where_the_result_goes_wrong(old, new, line, note):
    ((marked, said),) = notes(replay(TOTAL.replace(old, new)))
    assert marked == line
    assert note in said


def test_a_long_loop_folds_and_opens_at_the_pass_that_goes_wrong():
    found = replay(TOTAL.replace("a > 0", "0 < a < 20"), case=KEY.steps[1])
    (loop,) = (row for row in rows(found.calls) if row.kind == "loop")
    assert [each.text for each in loop.inside][2:] == ["Pass 3", "Passes 4 to 19", "Pass 20"]
    assert loop.inside[3].changes == {"a": "19", "found": "190", "count": "19"}
    assert '`found` keeps the value that was right at "Up to 19"' in loop.inside[4].note


def test_a_run_too_long_to_record_still_shows_its_end():
    found = replay(TOTAL.replace("in x", "in range(1000)"))
    loop, gap, end = found.calls[0].inside[-3:]
    assert loop.outcome.startswith("at least ")
    assert (gap.kind, end.outcome) == ("gap", "returns (499500, 999)")
    assert len(replay_html(found)) < 40_000


def test_an_endless_loop_is_short_however_often_it_catches_an_error():
    source = "def total(x):\n while x.size:\n  try: x[9]\n  except IndexError: pass"
    found = replay(source)
    assert "still running" in found.calls[0].inside[-1].text
    assert len(rows(found.calls)) < 30


def test_a_loop_that_swallows_its_stop_is_ended_by_the_clock():
    source = (
        "def total(x):\n    while True:\n        try:\n            x += 0\n        except: pass"
    )
    assert "still running" in replay_html(replay(source, seconds=0.1))


def test_only_the_students_own_helpers_are_entered():
    helper = "\ndef less(x):\n    return x - 1"
    source = f"{DOUBLE}\n{GROW.replace('double(x)', 'less(double(x))')}{helper}"

    def entered(key):
        return {row.text for row in rows(replay(source, key).calls) if row.kind == "call"}

    assert entered(KEYS["grow"]) == {"grow", "less"}
    assert entered(replace(KEYS["grow"], supplied=["less"])) == {"grow"}


def test_there_is_none_of_a_case_that_passes():
    assert replay(TOTAL) is None


def test_a_students_text_stays_text():
    page = replay_html(replay("def total(x):\n    x = '</code><img src=x>'\n    return x"))
    assert not BeautifulSoup(page, "html.parser").find("img")
    assert "&lt;img src=x&gt;" in page


def test_large_and_awkward_values_are_brief():
    class Loud:
        def __repr__(self):
            pytest.fail("it was asked to write itself")

    circular = []
    circular.append(circular)
    huge = np.broadcast_to(0.5, (10**6, 10**6))
    assert brief(huge).endswith("…  # array, shape (1000000, 1000000)")
    for value in (huge, circular, 10**10_000, "a" * 10**6, dict.fromkeys(range(999)), [Loud()]):
        assert len(brief(value)) < 170
