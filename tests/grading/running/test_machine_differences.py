"""A check that passed for the student and fails in the grader leads to review, never to a mark."""

import json
from unittest.mock import Mock

import numpy as np
import pytest
from nbformat import from_dict, v4

from perckit.checking.output.receipt import receipt
from perclib.grading.machine_differences import machine_differences
from perclib.repair.student_notebook import read_work
from tests.grading.running.course import job, lost

NEEDS_A_LIBRARY = "def double(x):\n    import only_theirs\n    return 2 * x"
NEEDS_OLD_NUMPY = "def double(x):\n    return 2 * np.no_longer_there(x)"


@pytest.fixture
def reasons(runner):
    def reasons(checked, handed_in=None, deleted="", **versions):
        shell = Mock(**{"history_manager.input_hist_raw": [deleted, checked]})
        saved = receipt("double", ["double"], {"get_ipython": lambda: shell, "two": lambda: 2})
        next(iter(saved.values()))["versions"] |= versions
        work = job(double=handed_in or checked)
        notebook = from_dict(json.loads(json.dumps(work.notebook)))
        notebook.cells[2].outputs = [v4.new_output("display_data", metadata=saved)]
        outcome = runner.run(work)
        assert lost(outcome) == ["double"]
        passed = read_work(json.dumps(notebook).encode()).passed_checks
        return list(machine_differences(outcome, passed, []))

    return reasons


@pytest.mark.parametrize(
    ("code", "versions", "cause"),
    [
        (NEEDS_A_LIBRARY, {"only_theirs": "2.2"}, "had only_theirs 2.2 (here: not installed)."),
        (NEEDS_OLD_NUMPY, {"numpy": "1.26.4"}, f"had numpy 1.26.4 (here: {np.__version__})."),
        ("def double(x):\n    return TWO * x", {}, "a cell that was changed or deleted."),
    ],
)
def test_the_cause_is_named(reasons, code, versions, cause):
    (reason,) = reasons(code, **versions)
    assert reason.startswith("double passed the student's own check")
    assert "Error" in reason
    assert reason.endswith(cause)


def test_a_helper_in_a_deleted_cell_is_named(reasons):
    (reason,) = reasons("def double(x):\n    return two() * x", deleted="two = lambda: 2")
    assert reason.endswith("not defined. It used a cell that has since been changed or deleted.")


def test_other_code_or_a_hidden_case_contradicts_no_check(reasons):
    assert reasons("def double(x):\n    return 2 * x", NEEDS_OLD_NUMPY) == []
    assert reasons("def double(x):\n    return 2 * min(x, 9)") == []
