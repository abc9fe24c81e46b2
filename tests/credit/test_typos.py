import pytest

from perclib.credit.typos import mended

CODE = """def f(x, y):
    total = g(x[0], y)
    if total <= 0:
        return 2 * x
    elif x == y:
        return [x, y]
    return 0"""


@pytest.mark.parametrize(
    ("right", "typed"),
    [
        ("0:", "0"),
        (":\n", "\n"),
        ("], y)", "], y"),
        ("], y)", "], y))"),
        ("x[0]", "x[0"),
        ("[x, y]", "[x, y)"),
        ("[x, y]", "[x y]"),
        ("<=", "=<"),
        ("==", "="),
        ("elif", "else if"),
        ("2 * x", "2x"),
        ("2 * x", "2 \N{MULTIPLICATION SIGN} x"),
        ("<=", "≤"),
        ("        return 2", "    return 2"),
        ("    total =", "     total ="),
        ("    return 0", "return 0"),
    ],
)
def test_a_typo_is_mended(right, typed):
    assert mended(CODE.replace(right, typed)) == CODE


def test_a_product_may_be_written_as_on_paper_but_a_sentence_is_none():
    assert mended("step = k eta gamma") == "step = k * eta * gamma"
    assert mended("my code here") == "pass"


def test_a_line_past_mending_is_given_up_and_the_rest_kept():
    typed = CODE.replace("return 0", "and then the answer is 0?")
    assert mended(typed) == CODE.replace("return 0", "pass")
