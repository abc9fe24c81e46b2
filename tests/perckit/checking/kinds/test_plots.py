import matplotlib.pyplot as plt
import pytest

from perclib.exercises import Case, Exercise
from tests.perckit.checking.rerun.lab import Lab

POINTS, LINE = "plt.scatter(x, y)\n", "plt.plot(x, y.mean() * x)\n"
REST = "plt.xlabel('x')\nplt.yscale('log')\nplt.show()"


@pytest.fixture(scope="module")
def lab():
    case = Case("Two bars", "bars(names, sizes)", names=["b", "a"], sizes=[1, 2])
    return Lab(
        "import numpy as np, pandas as pd, matplotlib.pyplot as plt",
        "x, y = np.array([3, 1, 2, 5]), np.array([1.5, 0.2, 0.9, 3.1])\nplt.hist(y)",
        (Exercise(name="fit", plot=True), POINTS + LINE + REST),
        (
            Exercise(name="bars", plot=True, cases=[case]),
            "def bars(names, sizes):\n    plt.bar(names, sizes)",
        ),
    )


def test_another_way_to_draw_the_same_is_right_and_no_figure_is_touched(lab):
    answer = """
        fig, ax = plt.subplots()
        ax.plot(x[:2], y[:2], "rx", x[2:], y[2:], "bo")
        ax.semilogy([0.5, 6], [0.5 * y.mean(), 6 * y.mean()], "--")
        ax.set(xlabel="anything", title="More than was asked for")
        plt.close(fig)
    """
    mine = plt.figure()
    assert lab.check("fit", fit=answer).status == "right"
    assert (plt.gcf(), mine.axes) == (mine, [])
    plt.close(mine)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("plt.plot(x, y)\n" + LINE + REST, "shows 2 lines, and should show a line and points"),
        ("plt.scatter(y, x)\n" + LINE + REST, "x and y the wrong way round"),
        ("plt.scatter(x, y + 1)\n" + LINE + REST, "does not show the right points"),
        (POINTS + "plt.plot(x, 1.1 * y.mean() * x)\n" + REST, "line that does not follow"),
        (POINTS + LINE + "plt.xlabel('x')", "log scale on its y-axis"),
        (POINTS + LINE + "plt.yscale('log')", "needs a label on the x-axis"),
        (POINTS + "plt.figure()\n" + LINE, "draws 2 plots"),
    ],
)
def test_what_differs_is_named(lab, answer, words):
    assert words in lab.grade("fit", answer).message


def test_a_blank_is_not_taken_for_the_plot_above(lab):
    assert lab.check("fit", fit="raise NotImplementedError()").status == "not-attempted"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("pd.Series(sizes, names).sort_index().plot.barh()", ""),
        ("plt.bar(sorted(names), sizes)", "The plot has bars that are not of the right length."),
        ("plt.bar([0, 1], sizes)", "The plot does not have its bars at the right places or names."),
    ],
)
def test_a_function_is_judged_by_what_it_draws(lab, body, words):
    imports = "import pandas as pd\n"
    assert lab.grade("bars", f"{imports}def bars(names, sizes):\n    {body}").message == words
