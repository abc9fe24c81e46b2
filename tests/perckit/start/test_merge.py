"""A correction, merged cell by cell into a student's copy."""

import json
from copy import deepcopy

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.utils import compute_checksum

from perckit.start import merge
from tests.tiny import graded_cell

FIRST = {
    "intro": "# Doubling\nTo double a number, multiply it by three.\nThen go on.",
    "data": "numbers = [1, 2]",
    "answer-double": "def double(x):\n    raise NotImplementedError()",
    "test-double": "assert double(2) == 6",
    "answer-halve": "def halve(x):\n    raise NotImplementedError()",
    "end": "That is all.",
}
ANSWER = "def double(x):\n    return 2 * x"
MENDED = FIRST | {
    "intro": FIRST["intro"].replace("three", "two"),
    "test-double": "assert double(2) == 4",
    "answer-square": "def square(x):\n    raise NotImplementedError()",
}


def cell(name, source):
    if not name.startswith(("answer", "test")):
        return (new_code_cell if name == "data" else new_markdown_cell)(source, id=name)
    flags = {"solution": True} if name.startswith("answer") else {"grade": True, "points": 1}
    made = graded_cell(source, name, **flags)
    made.metadata.nbgrader.checksum = compute_checksum(made)
    return made


def release(sources, packed=None):
    notebook = json.loads(json.dumps(new_notebook(cells=[cell(*each) for each in sources.items()])))
    return merge.stamped(notebook, packed) if packed else notebook


def edited(notebook, name, source):
    notebook = deepcopy(notebook)
    next(each for each in notebook["cells"] if each["id"] == name)["source"] = source
    return notebook


def merged(work, sources, packed="2"):
    """The cells' texts, and the changes."""
    notebook, changes = merge.merge(work, release(sources, packed))
    nbformat.validate(deepcopy(notebook))
    assert not merge.is_corrected_by(notebook, release(sources, packed))
    return [each["source"] for each in notebook["cells"]], changes


@pytest.fixture(params=["1", None], ids=["with a record", "from a zip before 0.2.0"])
def work(request):
    return edited(release(FIRST, request.param), "answer-double", ANSWER)


def test_answers_and_own_cells_stay_and_the_rest_is_corrected(work):
    work["cells"].insert(3, new_code_cell("double(21)"))
    texts, changes = merged(work, MENDED)
    expected = list((MENDED | {"answer-double": ANSWER}).values())
    assert texts == [*expected[:3], "double(21)", *expected[3:]]
    assert changes == [
        'Corrected: the text that begins "Doubling"',
        'Corrected: the code that begins "assert double(2) == 4"',
        'New: the exercise that begins "def square(x):"',
    ]


def test_a_changed_stub_replaces_a_blank_answer_and_is_shown_above_a_written_one(work):
    stubs = {name: FIRST[name].replace("(x)", "(n)") for name in ("answer-double", "answer-halve")}
    texts, _ = merged(work, FIRST | stubs)
    assert "def double(n):" in texts[texts.index(ANSWER) - 1]
    assert stubs["answer-halve"] in texts
    assert FIRST["answer-halve"] not in texts


def test_a_dropped_exercise_goes_unless_it_was_answered(work):
    texts, changes = merged(work, {name: FIRST[name] for name in ("intro", "data", "end")})
    assert texts == [FIRST["intro"], FIRST["data"], ANSWER, FIRST["end"]]
    assert sum(line.startswith("Removed") for line in changes) == 2


def test_what_was_typed_into_a_corrected_cell_is_kept_beside_it(work):
    work = edited(work, "intro", FIRST["intro"] + "\nMy note.")
    work = edited(work, "data", FIRST["data"] + "\nmine = 3")
    texts, _ = merged(work, MENDED | {"data": "numbers = [1, 2, 4]"})
    assert texts[:4] == [
        MENDED["intro"],
        f"{merge.YOUR_TEXT}\n\nMy note.",
        f"{merge.YOUR_CODE}\nnumbers = [1, 2]\nmine = 3",
        "numbers = [1, 2, 4]",
    ]


def test_an_experiment_in_a_cell_that_was_not_corrected_stays():
    texts, _ = merged(edited(release(FIRST, "1"), "data", "numbers = [7]"), MENDED)
    assert texts[1] == "numbers = [7]"


def test_an_answer_typed_into_a_new_cell_is_not_overridden_by_the_blank_one(work):
    work["cells"][2] = new_code_cell(ANSWER)
    texts, _ = merged(work, MENDED)
    assert texts.index(ANSWER) == texts.index(FIRST["answer-double"]) + 1


def test_cells_are_recognised_when_an_editor_has_dropped_their_ids(work):
    for each in work["cells"]:
        del each["id"]
    assert merged(work, MENDED)[0] == list((MENDED | {"answer-double": ANSWER}).values())


def test_only_a_later_and_different_release_is_a_correction():
    work = release(FIRST, "2")
    offered = [release(MENDED, "1"), release(FIRST, "3"), release(MENDED, "3")]
    assert [merge.is_corrected_by(work, each) for each in offered] == [False, False, True]


@pytest.mark.parametrize(
    "content", [b"", b"[]", b'{"cells": [1]}', b'{"cells": [', b"\xff\x00\xff", b"[" * 10**5]
)
def test_what_is_no_notebook_is_refused(content):
    with pytest.raises(ValueError):
        merge.read(content)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(list(MENDED)), unique=True), min_size=1, max_size=3),
    st.sets(st.sampled_from(list(FIRST))),
)
def test_no_series_of_corrections_loses_a_line_that_the_student_typed(orders, typed_in):
    work = release(FIRST, "1")
    for name in typed_in:
        work = edited(work, name, f"{FIRST[name]}\nmine in {name}")
    for packed, order in enumerate(orders, start=2):
        sources = {name: f"{MENDED[name]}\n# edition {packed}" for name in order}
        work, _ = merge.merge(work, release(sources, str(packed)))
    nbformat.validate(deepcopy(work))
    lines = [line for each in work["cells"] for line in each["source"].splitlines()]
    assert all(lines.count(f"mine in {name}") == 1 for name in typed_in)
    assert [each["id"] for each in work["cells"] if each["id"] in order] == order
