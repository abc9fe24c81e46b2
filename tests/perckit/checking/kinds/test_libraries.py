import subprocess
import sys

CHECK_A_CELL = """
import sys
from perckit.checking.running.observe import observe
from perckit.checking.rerun.answer_cell import AnswerCell

variables = {}
variables["cell"] = AnswerCell("n", ["n"], ["x = [1, 2, 4]", "n = {max(x)}"], variables)
print(observe(["cell.on_data()"], ["cell"], variables))
print([name for name in ("pandas", "sympy", "matplotlib", "torch") if name in sys.modules])
"""


def test_a_kind_loads_its_library_only_for_an_answer_that_uses_it():
    printed = subprocess.check_output([sys.executable, "-c", CHECK_A_CELL], text=True, timeout=120)
    assert printed.splitlines() == ["[{'value': {'set': [4]}}]", "[]"]
