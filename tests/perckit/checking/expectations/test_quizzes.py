import pytest

from perckit.checking.expectations.key import dumps
from perckit.checking.output.render import verdict_bundle
from perclib.errors import CourseError
from perclib.exercises import Exercise, Mistake
from tests.perckit.checking.rerun.lab import Lab


def lab(model, quiz=("a", "b", "c"), **more):
    return Lab((Exercise(name="q", quiz=quiz, **more), f"q = {model}"))


def test_neither_the_check_nor_its_key_tells_right_from_wrong():
    a, b = (lab(f"'{c}'", mistakes=[Mistake("c", "Not so.", "q = 'c'")]) for c in "ab")
    assert dumps([a.keys["q"].public()]) == dumps([b.keys["q"].public()])
    (shown,) = {verdict_bundle(a.check("q", q=f"q = '{c}'"))["text/plain"] for c in "abc"}
    assert shown.startswith("q: answer given\n")
    assert [a.grade("q", f"q = '{c}'").status for c in "abc"] == ["right", "wrong", "wrong"]
    assert a.grade("q", "q = 'c'").message == "Not so."


def test_the_check_asks_for_one_of_the_choices():
    assert lab("'a'").check("q", q="q = ...").status == "not-attempted"
    assert "Choose from `'a', 'b', 'c'`" in lab("'a'").check("q", q="q = 'd'").message
    with pytest.raises(CourseError, match="not among"):
        lab("'d'")


@pytest.mark.parametrize(
    ("model", "quiz", "right", "wrong"),
    [
        ("'a'", ["a", "b"], "[' A ']", "['a', 'b']"),
        ("['a', 'c']", ["a", "b", "c"], "{'C', 'a'}", "'a'"),
        ("[1, 0.5]", True, "(1.0, 1 / 2)", "[0.5, 1]"),
    ],
)
def test_case_spaces_and_the_order_of_choices_do_not_count(model, quiz, right, wrong):
    assert [lab(model, quiz).grade("q", f"q = {a}").status for a in (right, wrong)] == [
        "right",
        "wrong",
    ]
