"""Past a limit only that exercise is lost, and the note says which limit."""

import json
import math
from dataclasses import replace

import pytest
from nbformat import v4

from perclib.grading.running import notebook_run
from tests.grading.running.course import (
    HASTY,
    LESSON,
    LIMITS,
    MODEL,
    PLAIN,
    confined,
    job,
    lost,
    printed,
    scratch,
    verdict,
)

pytestmark = confined

SWALLOWS = """
    while True:
        try:
            while True: pass
        except BaseException: pass"""
MANY_FILES = "[open(str(n), 'wb').write(bytes(10**6)) for n in range(9)]"
RUINS = {
    "loop": ("while True: pass", "time limit"),
    "sleep": ("import time; time.sleep(999)", "time limit"),
    "swallowed interrupt": (SWALLOWS.strip(), "time limit"),
    "exit": ("import os; os._exit(0)", "crashed the kernel"),
    "segmentation fault": ("import ctypes; ctypes.string_at(0)", "crashed the kernel"),
    "memory at once": ("hog = bytearray(10**10)", "memory limit of 200 MB"),
    "memory by degrees": (
        "hog = []\n    while True: hog.append(bytes(10**7))",
        "memory limit of 200 MB",
    ),
    "processes": (
        "import subprocess; [subprocess.Popen(['sleep', '60']) for _ in range(20)]",
        "limit of 6 processes",
    ),
    "one file": ("open('big', 'wb').write(bytes(10**7))", "file size limit of 2 MB"),
    "many files": (MANY_FILES, "5 MB for all files"),
}


@pytest.fixture
def hasty(runner, monkeypatch):
    monkeypatch.setattr(runner._launcher, "limits", HASTY)


@pytest.fixture(params=RUINS)
def ruin(request):
    code, limit = RUINS[request.param]
    if limit == "time limit":
        request.getfixturevalue("hasty")
    return code, limit


def test_an_answer_past_a_limit_costs_only_its_exercise(runner, ruin):
    code, limit = ruin
    outcome = runner.run(job(double=f"def double(x):\n    {code}"))
    assert lost(outcome) == ["double"]
    # Once: the cell below that calls it does not pay again.
    assert [note.split()[0] for note in outcome.notes if limit in note] == ["double"]


def test_a_cell_past_a_limit_keeps_its_definitions_and_those_above(runner, ruin):
    code, limit = ruin
    outcome = runner.run(job(quadruple=f"if True:\n    {code}\n{MODEL['quadruple']}"))
    assert lost(outcome) == []
    (note,) = outcome.notes
    assert note.startswith("Cell quadruple")
    assert limit in note


@pytest.mark.parametrize("ending", ["", "; __import__('os')._exit(0)"], ids=["stopped", "crashed"])
def test_work_that_takes_a_while_does_not_pay_for_a_folder_that_other_work_filled(runner, ending):
    outcome = runner.run(
        job(
            first=["import time; print(1, file=open('kept', 'w'), flush=True)"],
            double="def double(x):\n    time.sleep(0.25 * (x > 99))\n    return 2 * x",
            quadruple=f"def quadruple(x):\n    {MANY_FILES}{ending}",
            last=["time.sleep(0.25); print(open('kept').read())"],
        )
    )
    assert (lost(outcome), printed(outcome)) == (["quadruple"], "1")


def test_a_kernel_with_no_memory_left_to_reply_in_is_not_said_to_have_crashed(runner):
    hog = "hog = []\nfor size in (10**7, 10**6, 10**5, 10**4, 10**3):\n"
    hog += "    try:\n        while True: hog.append(bytes(size))\n    except MemoryError: pass"
    assert runner.run(scratch(hog)).notes == ["Cell [1] passed the memory limit of 200 MB."]


def test_quick_cells_cannot_fill_the_folder_between_looks(runner):
    outcome = runner.run(scratch(*(f"open('{n}', 'wb').write(bytes(1_900_000))" for n in "abc")))
    assert outcome.notes == ["Cell [3] passed the limit of 5 MB for all files together."]


def test_a_model_answer_is_not_taken_for_the_endless_one_that_it_replaces(runner, monkeypatch):
    limits = replace(LIMITS, case_seconds=1.5, stuck_again_seconds=0.1)
    monkeypatch.setattr(runner._launcher, "limits", limits)
    # The model's `double` spends a while in this.
    slow = "class Slow(int):\n    def __rmul__(*_): time.sleep(0.4)\n"
    quadruple = f"{slow}def quadruple(x):\n    double(Slow() if x == 1 else x)\n    return 4 * x"
    endless = "import time\ndef double(x): time.sleep(999)"
    assert lost(runner.run(job(double=endless, quadruple=quadruple))) == ["double"]


@pytest.mark.parametrize(
    "code", ["exit()", "quit()", "raise SystemExit", "raise KeyboardInterrupt"]
)
def test_leaving_in_an_answer_costs_only_its_exercise(runner, code):
    assert lost(runner.run(job(double=f"def double(x):\n    {code}"))) == ["double"]


def test_an_endless_loop_is_diagnosed_with_its_line(runner, hasty):
    outcome = runner.run(job(quadruple="def quadruple(x):\n    while x: x += 0"))
    assert verdict(outcome, "quadruple").mistake == "never-ends"
    assert verdict(outcome, "quadruple").evidence.line == "while x: x += 0"


def test_an_endless_loop_is_paid_for_once_in_an_instructors_own_tests(runner, hasty):
    outcome = runner.run(job(PLAIN, half="def half(x):\n    while True: pass"))
    assert lost(outcome) == ["first", "second"]
    assert "time limit of 0.8 s" in outcome.notes[0]
    assert "stopped early" in outcome.notes[1]
    assert outcome.review == []


def test_an_answer_that_may_be_right_but_slow_is_reviewed(runner, hasty):
    slow = "import time\ndef {}(x):\n    time.sleep(max({}, 0))\n    return {}"
    outcome = runner.run(job(quadruple=slow.format("quadruple", "x // 99", "4 * x")))
    assert outcome.review == ["quadruple ran out of time, and may be right but slow."]
    assert runner.run(job(quadruple=slow.format("quadruple", "x // 99", "x * x"))).review == []
    outcome = runner.run(job(PLAIN, half=slow.format("half", 999, "x / 2")))
    assert outcome.review == ["Cell second ran out of time, and may be right but slow."]


def test_a_function_that_is_endless_on_one_input_still_passes_on_another(runner, hasty):
    half = "def half(x):\n    while x == 4: pass\n    return x / 2"
    assert lost(runner.run(job(PLAIN, half=half))) == ["first"]


def test_a_crash_in_an_instructors_own_test_costs_only_that_test(runner):
    half = "import os\ndef half(x):\n    return os._exit(0) if x == 4 else x / 2"
    assert lost(runner.run(job(PLAIN, half=half))) == ["first"]


def test_a_flood_of_output_is_cut_and_costs_no_marks(runner):
    floods = [
        "print('x' * 50_000_000)",
        "for n in range(100_000): print(n)",
        "display({'text/plain': 'x' * 10**7}, raw=True)",
        "for n in range(12): display({'text/plain': 'x' * 10**6}, raw=True)",
    ]
    outcome = runner.run(job(first=floods))
    assert lost(outcome) == []
    assert ["output limit" in note for note in outcome.notes] == [True] * 4
    sizes = [len(json.dumps(cell.outputs)) for cell in outcome.notebook.cells]
    assert max(sizes[:3]) < 130_000
    assert sizes[3] < 8_100_000


def test_output_is_limited_over_the_whole_notebook_too(runner):
    outcome = runner.run(scratch(*["display({'text/plain': 'x' * 7 * 10**6}, raw=True)"] * 4))
    assert [note.split()[1] for note in outcome.notes if "output limit" in note] == ["[4]"]


def test_a_notebook_past_its_time_keeps_its_earlier_marks_and_is_reviewed(runner, monkeypatch):
    # A start counts for 5 s.
    limits = replace(LIMITS, notebook_seconds=6, cell_seconds=1)
    monkeypatch.setattr(runner._launcher, "limits", limits)
    outcome = runner.run(job(PLAIN, double=f"import time; time.sleep(999)\n{MODEL['double']}"))
    assert lost(outcome) == ["third"]
    assert outcome.review == ["The notebook passed its time limit of 6 s in all."]


def test_a_cell_with_no_limit_of_its_own_ends_with_the_notebooks(runner, monkeypatch):
    limits = replace(LIMITS, notebook_seconds=0.5, cell_seconds=math.inf)
    monkeypatch.setattr(runner._launcher, "limits", limits)
    monkeypatch.setattr(notebook_run, "SECONDS_FOR_A_START", 0)
    outcome = runner.run(scratch("import time; time.sleep(120); print('woke')"))
    assert printed(outcome) == "Stopped"
    assert outcome.review == ["The notebook passed its time limit of 0.5 s in all."]


def test_time_that_runs_out_in_a_hidden_case_is_reviewed_too(runner, monkeypatch):
    monkeypatch.setattr(runner._launcher, "limits", replace(LIMITS, notebook_seconds=1))
    monkeypatch.setattr(notebook_run, "SECONDS_FOR_A_START", 0)
    slow = "import time\ndef double(x):\n    time.sleep(max(x // 99, 0))\n    return 2 * x"
    outcome = runner.run(job(v4.new_notebook(cells=LESSON.cells[1:3]), double=slow))
    assert lost(outcome) == ["double"]
    assert outcome.review == ["The notebook passed its time limit of 1 s in all."]


def test_the_search_for_a_repair_of_an_endless_answer_is_not_cut_short(runner, monkeypatch):
    limits = replace(LIMITS, case_seconds=0.6, stuck_again_seconds=0.1)
    monkeypatch.setattr(runner._launcher, "limits", limits)
    slow = "import hashlib, functools\n"
    slow += "toil = functools.partial(hashlib.pbkdf2_hmac, 'sha1', b'', b'', 50_000)"
    endless = "def double(x):\n    toil()\n    n = 0\n    while n < 2: n -= 1\n    return n * x"
    assert verdict(runner.run(job(first=[slow], double=endless)), "double").one_edit


def test_a_cell_that_forks_is_answered_once(runner):
    outcome = runner.run(scratch("import os\npid = os.fork()", "print(1)", "print(2)"))
    assert [printed(outcome, 1), printed(outcome, 2)] == ["1", "2"]
