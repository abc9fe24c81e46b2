"""What an author may write in a definition."""

import numpy as np
import pytest

from perclib.errors import CourseError
from perclib.exercises import Case, Exercise
from perclib.exercises.catalogue import Catalogue


@pytest.mark.parametrize(
    "value",
    [
        np.array([[1, np.nan], [np.inf, -np.inf]]),
        -np.inf,
        np.float32("nan"),
        [np.array([1, 2]), (np.array([0.5]),), ()],
        {"w": np.array([1.0]), "b": ("nan", None)},
    ],
)
def test_an_input_reaches_the_case_as_it_was_given(value):
    exec(Case("Any", "x", x=value).code, variables := {"np": np})
    np.testing.assert_equal(variables["x"], value)


@pytest.mark.parametrize(
    "value",
    [
        *(np.array([[0.1, 2]]).astype(kind) for kind in ("float32", "int8", "uint8", bool, object)),
        np.array(["2026-12-31", "NaT"], "datetime64[D]"),
        np.array([90], "timedelta64[s]"),
        np.array([], int),
        np.zeros((0, 3)),
        np.float32(0.1),
    ],
)
def test_an_array_keeps_its_dtype_and_shape(value):
    exec(Case("Any", "x", x=value).code, variables := {"np": np})
    np.testing.assert_array_equal(variables["x"], value, strict=True)


def test_a_table_keeps_its_dtypes():
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame({"a": [1, 2], "b": ["x", "y"], "c": [1, None], "d": [0.5, 1]}, ["p", "q"])
    table = table.astype({"a": "int8", "b": "category", "c": "Int64"})
    exec(Case("Any", "x", x=table, y=table.a).code, variables := {"np": np, "pd": pd})
    pd.testing.assert_frame_equal(variables["x"], table)
    pd.testing.assert_series_equal(variables["y"], table.a)


def test_a_usual_dtype_is_not_written_out():
    assert "dtype" not in Case("Any", "x", x=[np.array([each]) for each in (1, 0.5, True)]).code


def test_exercises_that_need_each_other_are_named():
    catalogue = Catalogue([Exercise(name="a", needs=["b"]), Exercise(name="b", needs=["a"])])
    with pytest.raises(CourseError, match="a needs b needs a"):
        catalogue.needs("a")
