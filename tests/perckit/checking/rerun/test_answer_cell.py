"""Answers that are variables get what functions get, from a run of their cell on other data."""

import sys

import numpy as np
import pytest

from perckit.checking.editing.copies import AnswerCopy
from perckit.checking.expectations.key import dumps
from perckit.checking.rerun.answer_cell import bind_cell
from perclib.errors import CourseError
from perclib.exercises import Case, Exercise, Mistake, at_least
from tests.perckit.checking.rerun.lab import Lab

DATA = """
    import numpy as np
    points = np.array([[1, 2.5], [2, 2.9], [4, 4.4], [5, 5.6], [7, 6.1]])
    x, y = points[:, 0], points[:, 1]
    b = 0.5
"""
LAB = Lab(
    DATA,
    (Exercise(name="a"), "a = (y - b * x).mean()"),
    (
        Exercise(name="b", mistakes=[Mistake("no-square", "Square it.", {"(x * x)": "x"})]),
        "b = ((y - a) * x).sum() / (x * x).sum()",
    ),
    (
        Exercise(name="norm", cases=[Case("Two", "norm(v)", v=np.array([3, 4]))]),
        "def norm(v):\n    return (v @ v) ** 0.5",
    ),
    (
        Exercise(name="step"),
        "errors = y - a - b * x\nb = b + 0.1 * errors.sum()\nsize = norm(errors)",
    ),
    "print(b, size)",
    (Exercise(name="names"), 'names = ["age", "height"]'),
)


@pytest.mark.parametrize("name", LAB.keys)
def test_the_model_answers_pass(name):
    assert LAB.check(name).status == "right"


def test_what_a_cell_sets_and_needs_is_worked_out():
    assert (LAB.keys["step"].defines, LAB.keys["step"].needs) == (["b", "size"], ["a", "b", "norm"])


@pytest.mark.parametrize(
    "answers",
    [
        {"b": "b = sum((v - a) * u for u, v in points) / sum(points[:, 0] ** 2)"},
        {
            "a": "mean = y.mean()\na = mean - b * x.mean()",
            "b": "b = (y - mean + b * x.mean()) @ x / (x @ x)",
        },
        {"b": "for n in [1]:\n    display(n)\nassert a > 2.18\n%time b = (y - a) @ x / (x @ x)"},
        {"b": "def top():\n    return (y - a) @ x\nb = top() / (x @ x)\nprint(b.shap)"},
    ],
)
def test_a_right_answer_may_use_other_variables_and_helpers(answers):
    assert LAB.check("b", **answers).status == "right"


def test_a_pasted_number_fails_and_is_not_in_the_key():
    right = float(LAB.kernel("a").variables["a"])
    verdict = LAB.check("a", a=f"a = {right}")
    assert (verdict.status, verdict.mistake, verdict.line) == ("wrong", "ignores-data", None)
    assert f"{right:.3f}"[:-1] not in dumps([LAB.keys["a"].public()])


def test_a_table_that_lacks_the_varied_column_hears_which(no_search):
    given = "import pandas as pd\ndf = pd.DataFrame({'units': [1, 2, 4], 'price': [1.5, 2.5, 0.5]})"
    lab = Lab(given, (Exercise(name="twice"), "twice = df * 2"))
    assert "no column `price`" in lab.check("twice", twice="twice = df[['units']] * 2").message


def test_a_slip_is_named_or_its_line_is_found():
    assert LAB.check("b", b="b = ((y - a) * x).sum() / x.sum()").mistake == "no-square"
    verdict = LAB.check("b", b="bottom = x @ x\ntop = (y + a) @ x\nb = top / bottom")
    assert (verdict.line, verdict.source) == (2, "top = (y + a) @ x")


def test_the_line_is_found_in_a_function_whose_library_imports_as_it_runs():
    head = "import time\ndef next_year(text):\n    date = time.strptime(text, '%Y')"
    right = f"{head}\n    return date.tm_year + 1"
    lab = Lab((Exercise(name="next_year", cases=[Case("One", "next_year('1957')")]), right))
    assert lab.check("next_year", next_year=right.replace("+", "-")).line == 4


def test_statements_in_the_wrong_order_are_found():
    verdict = LAB.check("a", a="gaps = y\na = gaps.mean()\ngaps = gaps - b * x\na = 1 * a")
    assert (verdict.one_edit, "where it stands" in verdict.message) == (True, True)


def test_an_error_is_shown_with_its_line(no_search):
    shown = LAB.check("a", a="gaps = y - b * x\na = gaps.average()").evidence
    assert (shown.where, shown.line) == ("your cell, line 2", "a = gaps.average()")


def test_a_right_step_is_not_blamed_for_an_earlier_slip():
    assert LAB.check("b", a="a = (y + b * x).mean()").cause == "a"
    assert LAB.check("step", norm="def norm(v):\n    return v @ v").cause == "norm"


@pytest.mark.parametrize("blank", ["raise NotImplementedError()", "b = ..."])
def test_a_blank_is_not_taken_for_the_cell_above_that_set_the_name(blank):
    assert LAB.check("b", b=blank).status == "not-attempted"


def test_a_check_leaves_the_variables_and_files_alone(tmp_path):
    file = tmp_path / "y.txt"
    answer = (
        f"np.savetxt({str(file)!r}, y)\nopen({str(file)!r}, 'a').close()\ny -= b * x\na = y.mean()"
    )
    kernel = LAB.kernel("a", a=answer)
    before = kernel.variables["points"].tolist(), kernel.variables["a"], file.read_text()
    assert kernel.check("a").status == "right"
    assert before == (kernel.variables["points"].tolist(), kernel.variables["a"], file.read_text())


def test_earlier_attempts_and_looking_at_the_result_do_not_count():
    kernel = LAB.kernel("a", a="a = oops").run("a = 7").run("a = np.mean(y - b * x)")
    assert kernel.run("print(a)").run("a").check("a").status == "right"


def test_the_student_hears_when_the_order_of_runs_is_at_fault(no_search):
    twice = LAB.kernel("step").run(LAB.steps[4][1]).check("step")
    assert "run it more than once" in twice.message
    stale = LAB.kernel("b", a="a = 0").run(LAB.steps[1][1]).check("b")
    assert "You have set `a` since" in stale.message


def test_a_value_that_no_data_moves_is_kept_as_a_digest():
    assert "height" not in dumps([LAB.keys["names"].public()])
    assert LAB.check("names", names='names = ["age"]').status == "wrong"


def test_an_author_may_give_the_other_data(no_search):
    cases = [
        Case(about, "a", x=np.array([1, 2]), y=np.array([y, 4])) for y, about in enumerate("AB")
    ]
    lab = Lab(DATA, "n = len(x)", (Exercise(name="a", cases=cases), "a = (y - b * x).sum() / n"))
    assert [case.expected["value"] for case in lab.keys["a"].cases] == [1.25, 1.75]
    assert lab.check("a", a="a = np.mean(y - b * x)").status == "right"
    assert "`x` had no effect" in lab.check("a", a="a = np.median(y) ** 2").message


def test_counts_move_with_resampled_rows_and_large_results_are_abridged():
    lab = Lab(
        "import numpy as np\nlabels = np.random.randint(3, size=90_000)",
        (Exercise(name="ones"), "ones = labels == 1"),
    )
    assert len(dumps([lab.keys["ones"]])) < 5000
    assert lab.check("ones", ones="ones = [int(n == 1) for n in labels]").status == "right"
    assert lab.grade("ones", "ones = labels >= 1").status == "wrong"


def test_numbers_are_varied_where_there_is_no_other_data():
    lab = Lab("side = 3.0", (Exercise(name="area"), "area = side * side"))
    assert [lab.grade("area", a).status for a in ("area = side**2", "area = 9")] == [
        "right",
        "wrong",
    ]


def test_bounds_are_judged_on_the_notebooks_own_data():
    lab = Lab(DATA, (Exercise(name="r", right_if=at_least(0.9)), "r = np.corrcoef(x, y)[0, 1]"))
    assert [case.about for case in lab.keys["r"].cases] == ["The notebook's own data"]
    assert lab.check("r", r="r = np.corrcoef(x, y**2)[0, 1]").status == "right"
    assert "typed in" in lab.check("r", r="r = 0.95").message


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("fit = iter(y)", "cannot be compared"),
        ("fit = y[99]", "stops at `fit = y.99.` with IndexError"),
        ("def fit(): ...", "needs `cases`"),
        ("print(y)", "sets no variable"),
    ],
)
def test_an_author_hears_why_a_cell_cannot_be_checked(model, message):
    with pytest.raises(CourseError, match=message):
        Lab(DATA, (Exercise(name="fit"), model))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere large data is not searched")
def test_the_search_cannot_fill_the_memory():
    lab = Lab("import numpy as np\nx = np.random.rand(9000)", (Exercise(name="n"), "n = x.sum()"))
    kernel = lab.kernel("n", n="n = np.empty((len(x), len(x))).size")
    bind_cell(lab.keys["n"], kernel.variables, kernel.history)
    assert kernel.variables["cell_n"].on_data(1, "x") == 9000**2
    edited = AnswerCopy(["cell_n"], kernel.variables).variables["cell_n"]
    with pytest.raises(MemoryError):
        edited.on_data(1, "x")
