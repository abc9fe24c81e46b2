"""The closing cell, and the check, say only what is true of the work that will be handed in."""

import atexit
import math
import sys
from dataclasses import replace

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.utils import compute_checksum
from traitlets.config import Config

from perckit import open_notebook
from perckit.checking.expectations.key import dumps
from perckit.saved_cell import STUB
from perckit.start import forgotten_names
from tests.perckit.checking.test_check import DOUBLE, GROW, KEYS

GAP = "    raise NotImplementedError()"
BLANK = f'def double(x):\n    """Twice x."""\n    x = +x\n    # YOUR CODE HERE\n{GAP}'
HALVE = "def double(x):\n    return x / 2"
BROKEN = "def double(x)\n    return 2 * x"


@pytest.fixture
def say(tmp_path, monkeypatch, capsys):
    """What `last` prints, after the cells `run`, where the file on disk holds the cells `saved`."""
    monkeypatch.chdir(tmp_path)
    keys = KEYS | {"double": replace(KEYS["double"], stub=BLANK)}
    (tmp_path / "checks.json").write_text(dumps(keys.values()))

    def say(run, saved=None, last="where_i_stand()", written=(), numbers=()):
        code = [*(run if saved is None else saved), "check('double')", "check('grow')"]
        cells = [*map(new_code_cell, code), *written]
        for cell, number in zip(cells, numbers, strict=False):
            cell.execution_count = number
        nbformat.write(new_notebook(cells=cells), tmp_path / "lesson.ipynb")
        # A history on disk would leave a thread and a database behind each shell.
        config = Config({"HistoryManager": {"enabled": False}})
        shell = InteractiveShell(ipython_dir=str(tmp_path), user_ns={}, config=config)
        atexit.unregister(shell.atexit_operations)
        for cell in ("from perckit import *\nfrom perckit.standing import where_i_stand", *run):
            shell.run_cell(cell, store_history=True)
        capsys.readouterr()
        shell.run_cell(last, store_history=True)
        return capsys.readouterr().out

    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell replaces it
    return say


@pytest.mark.parametrize("last", ["where_i_stand()", "check('double')"])
@pytest.mark.parametrize(
    ("run", "words"),
    [
        ([DOUBLE], "double: right"),
        ([BROKEN, DOUBLE], "double: right"),
        ([f"files = !echo\n%time pass\n{DOUBLE}"], "double: right"),
        ([BLANK], "double: not attempted"),
        ([BLANK.replace(GAP, f"    pass\n{GAP}")], "double: not attempted"),
        ([BROKEN], "double: not yet (it is not valid Python)"),
        ([DOUBLE, BROKEN], "double: not yet (it is not valid Python)"),
        ([BLANK.replace(GAP, f"    y = 2 * x\n{GAP}")], "double: not yet (it is not finished)"),
        ([f"{BLANK}\n    return 2 * x"], "double: not yet (it is not finished)"),
    ],
)
def test_only_a_blank_answer_is_not_attempted(say, run, words, last):
    assert words in say(run, run[-1:], last)


@pytest.mark.parametrize("last", ["where_i_stand()", "check('grow')"])
@pytest.mark.parametrize("earlier", [BLANK, BROKEN, "def double(x):\n    return x"])
def test_an_answer_says_what_it_waits_for(say, earlier, last):
    assert "grow: waits for double" in say([earlier, GROW], last=last)


def test_the_saved_code_counts_and_not_the_kernels(say):
    said = say([DOUBLE, GROW], [BROKEN, GROW])
    assert "0 of 2 pass" in said
    assert "You last ran other code for `double` than" in said
    assert "2 of 2 pass" in say([BLANK], [DOUBLE, GROW])
    assert "2 of 2 pass" in say([], [DOUBLE, GROW])


def test_a_helper_in_a_deleted_cell_is_missed(say):
    answer = "def double(x):\n    return TWO * x"
    assert "2 of 2 pass" in say(["TWO = 2", answer, GROW])
    said = say(["TWO = 2", answer, GROW], [answer, GROW])
    assert "0 of 2 pass" in said
    assert "`double` passes its own check only with" in said
    assert "name 'TWO' is not defined" in said
    assert "own check only" not in say([answer, GROW])


@pytest.mark.parametrize(
    ("saved", "numbers", "started", "is_stale"),
    [
        ([DOUBLE, GROW], [2, 3], 0, True),
        ([DOUBLE, GROW], [1, 3], 0, False),  # run, and not saved since
        ([DOUBLE, GROW], [2, 3], math.inf, False),  # saved before a restart
        ([DOUBLE, GROW], [7, 2], 0, False),  # another cell's number from before a restart
        ([f"{HALVE}\n# why?", GROW], [2, 3], 0, False),
    ],
)
@pytest.mark.parametrize("name", ["double", "grow"])
def test_a_check_warns_of_an_edit_that_has_not_run(
    say, monkeypatch, name, saved, numbers, started, is_stale
):
    monkeypatch.setattr(open_notebook, "STARTED", started)
    said = say([HALVE, GROW], saved, f"check('{name}')", numbers=numbers)
    assert ("You have edited `double`" in said) == is_stale


def test_the_kernels_variables_stay_as_they_were(say):
    cells = ["log = []", f"log += [1]\n{DOUBLE}"]
    assert say(cells, last="where_i_stand(); print(log)").endswith("[1]\n")


@pytest.mark.parametrize(
    ("released", "typed", "given"),
    [
        ("YOUR ANSWER HERE", "{}", 0),
        ("YOUR ANSWER HERE", "\n{} ", 0),
        ("YOUR ANSWER HERE", "Because.\n\n{}", 1),
        ("YOUR ANSWER HERE", "{}\nBecause.", 1),
        ("YOUR ANSWER HERE", "YOUR ANSWER HER", 0),
        ("YOUR ANSWER HERE", "{}B", 1),
        ("YOUR ANSWER HERE", "ONE", 1),
        ("Why?\n\nYOUR ANSWER HERE", "Why?\n\nOUR ANSWER HERE", 0),
        ("Why?\n\nYOUR ANSWER HERE", "{}", 0),
        ("Why?\n\nYOUR ANSWER HERE", "Because.\n{}", 1),
    ],
)
def test_words_on_either_side_of_the_stub_are_an_answer(say, released, typed, given):
    flags = {"solution": True, "grade": True, "locked": False, "grade_id": "why", "points": 2}
    cell = new_markdown_cell(released, metadata={"nbgrader": flags})
    cell.metadata.nbgrader.checksum = compute_checksum(cell)
    cell.source = typed.format(released)
    assert f"Written answers: {given} of 1 given" in say([], written=[cell])


def test_a_blank_question_goes_by_its_heading_and_not_by_a_comment_in_it(say):
    question = new_markdown_cell("## Question 1 (2 marks)\n```python\n# twice\nx * 2\n```")
    assert "Question 1: still blank" in say([], written=[question, new_markdown_cell(STUB)])


@pytest.mark.parametrize(
    ("above", "is_explained"),
    [("rows, labels = 1, 2", True), ("for rows in [1]:\n    pass", True), ("others = 1", False)],
)
def test_a_name_from_a_cell_that_has_not_run_is_explained(say, monkeypatch, above, is_explained):
    monkeypatch.setattr(forgotten_names, "ipython", lambda: sys.modules["__main__"].get_ipython())
    start = "from perckit.start.forgotten_names import *\nexplain_forgotten_names()"
    assert ("Your answers are safe" in say([start], [above, "rows"], "rows")) == is_explained
