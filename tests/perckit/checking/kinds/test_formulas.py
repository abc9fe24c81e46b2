import json

import pytest
from sympy import Abs, Function, Matrix, Rational, Sum, cos, exp, log, pi, sin, sqrt, symbols

from perckit.checking.results.compare import agree, kind_difference
from perckit.checking.results.values import as_value

x, y = symbols("x y")
n, k = symbols("n k", integer=True, positive=True)
p = symbols("p", positive=True)
f = Function("f")
SIGMOID = 1 / (1 + exp(-x))


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (SIGMOID * (1 - SIGMOID), SIGMOID.diff(x)),
        (x * (sin(y) ** 2 + cos(y) ** 2), x),
        (log(x) + log(y), log(x * y)),
        (sqrt(symbols("p") ** 2), p),
        (Sum(k, (k, 1, n)), n * (n + 1) / 2),
        (2 * f(x) * f(x).diff(x), (f(x) ** 2).diff(x, evaluate=False)),
        (Matrix([[x / 2, pi]]), Matrix([[0.5 * x, 3.14159265]])),
        (0.25, Rational(1, 4)),
    ],
)
def test_equal_expressions_are_equal(got, expected):
    assert agree(json.loads(json.dumps(as_value(got))), as_value(expected), 1e-6)


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        (y - x, x - y, "its sign"),
        (2 * x**2, x**2, "constant factor"),
        (x**2 + 1, x**2, "constant that is added"),
        (x, x * y, "should depend on `y`"),
        (x * y, x, "only on `x`"),
        (x, Abs(x), "not equal"),
        (Function("g")(x), f(x), "not equal"),
        ("x", x, "should be a formula in x"),
    ],
)
def test_what_differs_is_named(got, expected, words):
    assert words in kind_difference(as_value(got), as_value(expected), 1e-6)
