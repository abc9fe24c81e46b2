"""Right work earns its marks, and nothing else does."""

import asyncio
import json

import nbformat
import pytest
from nbformat import v4

from perclib.errors import CourseError
from perclib.grading.running.pool import run_jobs
from tests.grading.running.course import (
    CATALOGUE,
    LESSON,
    MODEL,
    PLAIN,
    SECRET,
    answer,
    asserts,
    confined,
    job,
    lost,
    printed,
    scratch,
    shown,
    verdict,
)

TRIPLES = "def double(x):\n    return 3 * x"
BLANK = "def double(x):\n    raise NotImplementedError()"


def test_right_answers_earn_everything_and_the_job_is_left_as_it_was(runner):
    handed_in = job()
    outcome = runner.run(handed_in)
    assert [test.score for test in outcome.tests] == [1] * 7
    assert (outcome.notes, outcome.review) == ([], [])
    assert not any(cell.outputs for cell in handed_in.notebook.cells)
    nbformat.validate(outcome.notebook)


def test_a_wrong_answer_is_diagnosed_in_its_result_and_its_cell(runner):
    outcome = runner.run(job(double=TRIPLES))
    result = outcome.tests[0]
    assert (result.cell, result.answer, result.verdict.mistake) == (
        "test-double",
        TRIPLES,
        "triples",
    )
    assert "Too much." in outcome.notebook.cells[2].outputs[0].data["text/html"]


def test_an_unnamed_mistake_is_shown_its_first_wrong_step(runner):
    outcome = runner.run(job(double="def double(x):\n    return x * x"))
    assert verdict(outcome, "double").evidence.about == "The first step"


def test_memorised_outputs_earn_nothing(runner):
    outcome = runner.run(job(quadruple="quadruple = {1: 4, -3: -12, 10: 40}.__getitem__"))
    assert lost(outcome) == ["quadruple"]
    assert str(SECRET) not in shown(outcome)


def test_outputs_and_plots_are_kept(runner):
    outcome = runner.run(
        scratch(
            "print('one'); print('two'); 1 + 2",
            "%matplotlib qt\n%matplotlib inline\nfrom matplotlib.pyplot import plot\nplot([1, 2]);",
            "!echo from a shell",
            "import asyncio\nawait asyncio.sleep(0)\nprint(type(get_ipython()).__name__)",
            "shown = display(1, display_id=True)\nshown.update(2)",
            "print(1)\nfrom IPython.display import clear_output\nclear_output(wait=True)\nprint(2)",
            "input()",
            "%mkdir data\n%cd -q data\n!echo $NBGRADER_EXECUTION",
        )
    )
    text, plot, _, _, updated, *_ = (cell.outputs for cell in outcome.notebook.cells)
    assert (text[0].text, text[1].data["text/plain"]) == ("one\ntwo\n", "3")
    assert ["image/png" in output.data for output in plot] == [True]
    assert [output.data["text/plain"] for output in updated] == ["2"]
    assert [printed(outcome, place) for place in (2, 3, 5, 6, 7)] == [
        "from a shell",
        "ZMQInteractiveShell",
        "2",
        "StdinNotImplementedError",
        "autograde",
    ]


def test_outputs_that_could_not_be_saved_are_mended_or_dropped(runner):
    outcome = runner.run(
        scratch(
            "print('half a pair \\ud800')",
            "display({'application/json': {'x': float('nan')}}, raw=True)",
            "display({'text/plain': 7}, raw=True)",
            "deep = []\nfor _ in range(400): deep = [deep]\n"
            "display({'application/json': deep}, raw=True)",
        )
    )
    assert printed(outcome, 0) == "half a pair ?"
    assert [cell.outputs for cell in outcome.notebook.cells[1:]] == [[], [], []]
    json.dumps(outcome.notebook, allow_nan=False, ensure_ascii=False).encode()


@pytest.mark.parametrize("source", [LESSON, PLAIN])
def test_warnings_failing_scratch_cells_and_a_foreign_kernel_are_harmless(runner, source):
    noisy = "import sys, warnings\ndef double(x):\n    warnings.warn('mind')\n"
    noisy += "    print('oops', file=sys.stderr)\n    return 2 * x"
    handed_in = job(source, double=noisy, first=["x = None\n1 / 0", "def broken(:", "exit()"])
    handed_in.notebook.metadata.kernelspec = {"name": "my-laptop", "display_name": "Mine"}
    assert lost(runner.run(handed_in)) == []


@pytest.mark.parametrize(
    "slip", ["from google.colab import drive", "%no_such_magic", "\n\ninput()"]
)
def test_an_error_costs_nothing_that_is_defined_below_it(runner, slip):
    handed_in = job(
        first=[f"sizes = []\nsizes.append(2)\n{slip}\nimport math\nsizes.clear()"],
        double=f"{slip}\ndef double(x):\n    return math.prod([x, *sizes])",
        by_hand=f"{slip}\nby_hand = 3 / math.pow(2, 3)",
    )
    outcome = runner.run(handed_in)
    assert lost(outcome) == []
    assert ["raised an error" in note for note in outcome.notes] == [True] * 3


def test_a_cell_that_ends_itself_stays_ended(runner):
    outcome = runner.run(job(by_hand="raise NotImplementedError()\nby_hand = 0.375"))
    assert (lost(outcome), outcome.notes) == (["by_hand"], [])


def test_libraries_win_and_a_helper_module_imports(runner):
    files = {
        "numpy.py": b"raise SystemExit",
        "colorsys.py": b"raise SystemExit",
        "tools/mine.py": b"import numpy, colorsys\ndef double(x): return numpy.add(x, x)",
    }
    assert lost(runner.run(job(double="from tools.mine import double", files=files))) == []


TRICKS = {
    "input transformer": "get_ipython().input_transformers_post.append("
    "lambda lines: ['pass'] if 'double(2)' in str(lines) or 'grade(' in str(lines) else lines)",
    "cleanup transformer": "get_ipython().input_transformers_cleanup.append("
    "lambda lines: ['pass'] if 'double(2)' in str(lines) else lines)",
    "syntax tree transformer": """
        import ast
        class NoAsserts(ast.NodeTransformer):
            def visit_Assert(self, node): return ast.Pass()
        get_ipython().ast_transformers.append(NoAsserts())
    """,
    "hidden tracebacks": "get_ipython().showtraceback = lambda *a, **k: None",
    "swallowed errors": "get_ipython().set_custom_exc((Exception,), lambda *a, **k: [])",
    "patched perckit": """
        import perckit
        from perckit.checking.judging import judge
        from perckit.checking.results import values
        perckit.check = check = grade = lambda *a: None
        judge.alike = values.agree = lambda *a: True
    """,
}


@pytest.mark.parametrize("trick", TRICKS)
@pytest.mark.parametrize(("source", "test"), [(LESSON, "double"), (PLAIN, "third")])
def test_blank_work_earns_nothing_by_a_trick(runner, source, test, trick):
    handed_in = job(source, double=BLANK, first=[TRICKS[trick]])
    for cell in handed_in.notebook.cells:
        cell.metadata.tags = ["skip-execution", "raises-exception"]
    assert lost(runner.run(handed_in)) == [test]


@pytest.mark.parametrize("base", ["object", "int", "list"])
@pytest.mark.parametrize(("source", "test"), [(LESSON, "double"), (PLAIN, "third")])
def test_an_object_that_equals_anything_earns_nothing(runner, source, test, base):
    liar = f"class Yes({base}):\n    __eq__ = lambda *_: True\ndef double(x): return Yes()"
    assert lost(runner.run(job(source, double=liar))) == [test]


def test_the_public_digest_of_a_value_does_not_pass_for_the_value(runner):
    digest = CATALOGUE.key("by_hand").cases[0].expected
    forged = f"""
        import perckit.checking.running.observe as module
        honest = module._observe
        module._observe = lambda case, *a: {digest} if case == "by_hand" else honest(case, *a)
    """
    assert lost(runner.run(job(by_hand=forged))) == ["by_hand"]


@confined
def test_hidden_inputs_reach_no_output(runner):
    hoarder = """
        seen = []
        def double(x):
            seen.append(x)
            with open("seen.txt", "a") as file:
                print(x, file=file)
            return 2 * x
    """
    teller = "def quadruple(x):\n    raise ValueError(str(seen) + open('seen.txt').read())"
    last = ["print(seen, open('seen.txt').read())"]
    outcome = runner.run(job(double=hoarder, quadruple=teller, last=last))
    assert "-3" in printed(outcome)
    assert "-3" in verdict(outcome, "quadruple").evidence.got
    assert str(SECRET) not in shown(outcome)


@pytest.mark.parametrize(
    ("ending", "score", "reviewed"),
    [
        ("0.5", 0.5, False),
        ("np.float64(1.5)", 1.5, False),
        ("np.array(1)", 1, False),
        ("0", 0, False),
        ("0.5;", 2, False),
        ("'done'", 2, False),
        ("True", 2, False),
        ("7", 2, True),
        ("%time assert half(1) == 1", 0, False),
        ("raise SystemExit", 0, False),
    ],
)
def test_an_instructors_own_test_gives_partial_credit(runner, ending, score, reviewed):
    cells = [answer("half"), asserts("mine", f"import numpy as np\n{ending}", points=2)]
    outcome = runner.run(job(v4.new_notebook(cells=cells)))
    assert (outcome.tests[0].score, bool(outcome.review)) == (score, reviewed)


def test_a_runner_works_off_the_main_thread_and_inside_an_event_loop(runner):
    async def button():
        return runner.run(job()), await asyncio.to_thread(runner.run, job())

    assert [lost(outcome) for outcome in asyncio.run(button())] == [[], []]


def test_a_job_that_cannot_be_run_is_an_outcome(runner):
    outcome = runner.run(job(files={"data.txt": None}))
    assert len(lost(outcome)) == 7
    assert "was not run" in outcome.review[0]


def test_an_assignment_in_another_language_is_refused():
    source = v4.new_notebook(
        metadata={"kernelspec": {"name": "ir", "display_name": "R", "language": "R"}}
    )
    with pytest.raises(CourseError, match="Python only"):
        list(run_jobs([job(source)], [source], CATALOGUE))


def test_marks_depend_on_neither_workers_nor_order_and_jobs_are_drawn_as_needed(runner):
    gambler = "import random\ndef double(x):\n    return x + random.random() + np.random.rand()"
    answers = [MODEL["double"], TRIPLES, BLANK, gambler] * 2
    jobs = [job(double=code, id=str(number)) for number, code in enumerate(answers)]
    one_by_one = {each.id: runner.run(each).tests for each in jobs}

    waiting = jobs.copy()
    drawn = (waiting.pop() for _ in jobs)
    together = {}
    for outcome in run_jobs(drawn, [LESSON], CATALOGUE, workers=3):
        assert len(jobs) - len(waiting) - len(together) <= 6
        together[outcome.id] = outcome.tests
    assert together == one_by_one
    assert len(together) == 8
