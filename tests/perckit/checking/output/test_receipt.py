"""A passed check's saved output says which code it tried, and under which versions."""

import platform

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from perckit.checking.output.receipt import RECEIPT, passed_checks
from tests.perckit.checking.output.kernel import execute

CELLS = [
    "import numpy as np\nfrom perckit import check",
    "def two():\n    return 2",
    "\n%time pass\ndef double(x):\n    import packaging\n    return two() * np.asarray(x)",
    "check('double')",
    "guess = 0.4242",
    "check('guess')",
    "check('grow')",
]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    notebook = new_notebook(cells=[new_code_cell(source) for source in CELLS])
    execute(notebook, tmp_path_factory.mktemp("receipt"))
    return nbformat.writes(notebook)


def test_passed_checks_come_with_their_versions_and_show_none(saved):
    notebook = nbformat.reads(saved, 4)
    found = passed_checks(notebook)
    assert found.keys() == {"double", "guess"}
    assert found["double"].versions.keys() == {"python", "numpy", "packaging"}
    versions = {"python": platform.python_version(), "numpy": np.__version__}
    assert found["guess"].versions == versions
    assert np.__version__ not in str(notebook.cells[3].outputs[0].data)


@pytest.mark.parametrize(
    ("cell", "old", "new", "left"),
    [
        (1, "2", "3", {"double", "guess"}),
        (2, "*", "+", {"guess"}),
        (4, "0.4", "0.5", {"double"}),
        (2, "\n    return", "\n\n    # done\n    return", {"double", "guess"}),
    ],
)
def test_an_answer_that_was_changed_since_has_not_passed(saved, cell, old, new, left):
    notebook = nbformat.reads(saved, 4)
    notebook.cells[cell].source = notebook.cells[cell].source.replace(old, new)
    answers = {"double": notebook.cells[2].source, "guess": notebook.cells[4].source}
    assert {n for n, check in passed_checks(notebook).items() if check.is_of(answers[n])} == left


@pytest.mark.parametrize("damage", [None, 3, {"cells": 1}, {"cells": [[]]}, {"cells": []}])
def test_a_damaged_receipt_is_no_receipt(saved, damage):
    notebook = nbformat.reads(saved, 4)
    notebook.cells[3].outputs[0].metadata[RECEIPT] = damage
    assert passed_checks(notebook).keys() == {"guess"}
