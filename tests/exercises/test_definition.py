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


def test_exercises_that_need_each_other_are_named():
    catalogue = Catalogue([Exercise(name="a", needs=["b"]), Exercise(name="b", needs=["a"])])
    with pytest.raises(CourseError, match="a needs b needs a"):
        catalogue.needs("a")
