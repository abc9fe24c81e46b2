import numpy as np
import pandas as pd
import pytest

from perckit.checking.expectations.key import dumps
from perckit.checking.expectations.rules import in_order
from perckit.checking.results.compare import kind_difference
from perckit.checking.results.spelling import display
from perckit.checking.results.values import as_value
from perckit.checking.running.cases import inputs
from perclib.exercises import Case, Exercise
from tests.perckit.checking.rerun.lab import Lab

TOWNS = pd.DataFrame(
    {"town": ["Ely", "Rye", "Wem"], "year": [1990, 2001, 1985], "size": [2.5, 0.5, 1.5]}
)
BY_TOWN = TOWNS.set_index("town")
SIZES = BY_TOWN["size"]


def told(got, expected, rule=None):
    values = [as_value(each) for each in (got, expected)]
    return kind_difference(*(rule.essence(v, None, "") if rule else v for v in values), 1e-6)


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (TOWNS.sort_values("size").iloc[:, ::-1], TOWNS),
        (TOWNS[1:].reset_index(drop=True), TOWNS[1:]),
        (BY_TOWN[::-1].astype(float), BY_TOWN),
        (SIZES.sort_values().rename(None), SIZES),
        ([0.5, 1.5], TOWNS["size"][1:]),
        (pd.Series([1, 2]), pd.Series([0, 1, 1]).value_counts()),
    ],
)
def test_order_and_row_numbers_do_not_count(got, expected):
    assert told(got, expected) == ""


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        (TOWNS.rename(columns={"size": "Size"}), TOWNS, "no column `size`"),
        (BY_TOWN, TOWNS, "no column `town`. The index does not count"),
        (TOWNS.reset_index(), TOWNS, "1 column too many"),
        (TOWNS, BY_TOWN, "index is not the one asked for"),
        (BY_TOWN[:2], BY_TOWN, "no row labelled `Wem`"),
        (TOWNS[:2], TOWNS, "has 2 rows, and should have 3"),
        (TOWNS.astype({"year": str}), TOWNS, "`year` holds text, and should hold numbers"),
        (TOWNS.assign(size=[9, 8, 7]), TOWNS, "Column `size` does not hold"),
        (TOWNS.assign(size=[1.5, 0.5, 2.5]), TOWNS, "not matched up"),
        (BY_TOWN.replace(0.5, 0.6), BY_TOWN, "Column `size` is wrong in the row `Rye`"),
        (SIZES.replace(0.5, np.nan), SIZES, "holds missing values and numbers"),
        (pd.concat([SIZES, SIZES], axis=1), pd.concat([SIZES, -SIZES], axis=1), "`size` is wrong"),
        (SIZES.to_frame(), SIZES, "should be a Series of 3 values"),
        (SIZES.to_numpy(), SIZES, "should be a Series"),
    ],
)
def test_what_differs_is_named(got, expected, words):
    assert words in told(got, expected)


def test_order_counts_where_the_author_says_so():
    assert told(TOWNS.set_axis([7, 8, 9]), TOWNS, in_order()) == ""
    assert "not in the right order" in told(TOWNS[::-1], TOWNS, in_order())
    assert "columns should come in" in told(TOWNS.iloc[:, ::-1], TOWNS, in_order())


@pytest.mark.parametrize(
    "table",
    [TOWNS.replace({0.5: np.nan, 1.5: -np.inf}), SIZES, TOWNS.set_index(["town", "year"]),
     pd.DataFrame({"day": pd.to_datetime(["2027-03-05", None])})],
)  # fmt: skip
def test_a_case_may_be_given_a_table(table):
    assert (
        told(inputs(Case("A table", "f(table)", table=table).code)["table"], table, in_order())
        == ""
    )


def test_a_large_table_is_judged_by_column_and_a_typed_one_stays_secret():
    lab = Lab(
        "import numpy as np, pandas as pd",
        "df = pd.DataFrame(np.random.rand(30_000, 2), columns=['a', 'b'])",
        (Exercise(name="df"), "df['c'] = df.a - df.b"),
        (Exercise(name="typed"), "typed = pd.DataFrame({'n': [4711, 2], 'm': [3, 4]})"),
    )
    assert lab.grade("df", "df = df.assign(c=-df.b + df.a)[::-1]").status == "right"
    assert "Column `c` is wrong" in lab.grade("df", "df['c'] = df.a + df.b").message
    assert "4711" not in dumps([lab.keys["typed"]])
    assert (
        lab.grade("typed", "typed = pd.DataFrame({'m': [4, 3], 'n': [2, 4711]})").status == "right"
    )
    assert (
        lab.grade("typed", "typed = pd.DataFrame({'m': [3, 4], 'n': [2, 4711]})").status == "wrong"
    )


def test_the_top_of_a_table_is_shown_as_a_grid():
    lines = display(as_value(BY_TOWN[:2])).replace("\n" + 10 * " ", "\n")
    assert lines == "     year  size\nEly  1990   2.5\nRye  2001   0.5"
