"""The saved output of `check` and `hint` counts a student's attempts and hints."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from perckit.checking.output.effort import EFFORT, efforts_in
from tests.perckit.checking.output.kernel import execute
from tests.perckit.checking.test_check import DOUBLE

START = "from perckit import check, hint"
CHECK, HINT = "check('double')", "hint('double')"
# In place of a person who restarts the kernel, with the notebook saved.
RESTART = """import perckit.checking.output.effort as effort
effort._efforts.clear()
effort.someone_is_watching = lambda: True"""


def counts(cells):
    found = efforts_in(output for cell in cells for output in cell.outputs)
    return {name: (len(each.tried), each.hints) for name, each in found.items()}


def test_each_version_counts_once_and_a_restart_forgets_nothing(tmp_path):
    wrong = "def double(x):\n    return x"
    first = [START, CHECK, wrong, CHECK, CHECK, HINT, HINT, HINT, f"{wrong} + 1", CHECK]
    notebook = new_notebook(cells=[new_code_cell(s) for s in (*first, RESTART, DOUBLE, CHECK)])

    def save_the_last_check(cell, cell_index):
        if cell.source == RESTART:
            kept = new_notebook(cells=[notebook.cells[cell_index - 1]])
            nbformat.write(kept, tmp_path / "lesson.ipynb")

    execute(notebook, tmp_path, on_cell_start=save_the_last_check)
    assert counts(notebook.cells[:2]) == {"double": (0, 0)}
    assert counts(notebook.cells[: len(first)]) == {"double": (2, 2)}
    assert counts(notebook.cells[-1:]) == {"double": (3, 2)}


@pytest.mark.parametrize(
    "damage", [None, 3, {"tried": 1}, {"exercise": "f", "tried": [], "hints": float("inf")}]
)
def test_damaged_counts_count_for_nothing(damage):
    assert efforts_in([None, "text", {"metadata": {EFFORT: damage}}]) == {}
