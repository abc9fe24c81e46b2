from perclib.marking.holds import LASTS, Holds
from perclib.marking.order import disagreements, first_to_show, next_to_show

OPEN, SHUT = "the switch is open", "the switch is closed"


def test_the_nearest_answer_comes_next():
    free = ["a flat battery", "", "The switch is open now.", "\ud800 ?"]
    assert next_to_show(OPEN, free, {}) == 2
    assert first_to_show(OPEN, free) == 2
    assert first_to_show(OPEN, free[::2], taken=[OPEN]) == 0


def test_the_marks_so_far_steer_the_order():
    free = [f"{SHUT} now", "there is a gap here"]
    assert next_to_show(OPEN, free, {OPEN: 1, SHUT: 1, "there is a gap": 0}) == 0
    assert next_to_show(OPEN, free, {OPEN: 1, SHUT: 0, "there is a gap": 1}) == 1


def test_only_near_identical_answers_with_different_marks_disagree():
    scored = [
        (OPEN, 1),
        ("no idea", 0),
        ("The switch is open.", 0),
        ("No idea!", 0),
        (SHUT, 2),
    ]
    assert disagreements(scored) == [(0, 2)]
    assert disagreements([("?", 0), ("?", 1)]) == [(0, 1)]


def test_the_hold_of_a_tab_that_has_gone_runs_out(monkeypatch):
    time = [0]
    monkeypatch.setattr("perclib.marking.holds.monotonic", lambda: time[0])
    holds = Holds()
    holds.take("one", "Marker A", "why", ["s1"])
    assert (holds.others("one", "why"), holds.others("two", "why")) == ({}, {"s1": "Marker A"})
    time[0] += LASTS
    assert holds.others("two", "why") == {}
