"""What a cell binds and reads."""

import pytest

from perckit.checking.reading.statements import defined, reads


@pytest.mark.parametrize(
    ("source", "bound", "read"),
    [
        ("w = w + step", "w", "w step"),
        ("w += 1", "w", "w"),
        ("w = 0\nw += step", "w", "step"),
        ("for row in X: total = row", "row total", "X"),
        ("def f(x, k=k): return g(x) + n\nn = 2", "f n", "k g"),
        ("f = lambda x: f(x) + n", "f", "n"),
        ("class A(A):\n    def m(self): return w", "A A.m", "A w"),
        ("%matplotlib inline\nimport numpy as np\nnp.sum(X)", "np", "X"),
        ("%%time\nw = train(X)", "w", "train X"),
        ("%%bash\nw=X", "", ""),
        ("w = (", "", ""),
    ],
)
def test_a_cell_binds_and_reads(source, bound, read):
    assert (set(defined(source)), reads(source)) == (set(bound.split()), set(read.split()))


def test_the_variable_of_a_comprehension_is_not_read_from_the_notebook():
    assert reads("rows = [f(row) for row in X]") == {"f", "X"}
