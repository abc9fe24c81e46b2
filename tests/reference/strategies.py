"""Small problems for property tests. Their numbers are quarters, so sums are exact."""

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)
quarters = st.integers(-12, 12).map(lambda number: number / 4)
rates = st.sampled_from([0.125, 0.5, 1.0, 4.0])


@st.composite
def problems(draw):
    """X, y, w and b."""
    n, p = draw(st.integers(1, 8)), draw(st.integers(1, 4))
    X = draw(arrays(float, (n, p), elements=quarters, fill=st.nothing()))
    y = np.array(draw(st.lists(st.sampled_from([-1, 1]), min_size=n, max_size=n)))
    return X, y, draw(arrays(float, p, elements=quarters)), draw(quarters)


@st.composite
def separable_problems(draw):
    """X, y, and weights with the bias first that separate them."""
    X, _, w, b = draw(problems())
    b += 1 / 32  # scores are sixteenths, so none can now be zero
    return X, np.where(X @ w + b > 0, 1, -1), np.append(b, w)
