"""By hand: one entry of the gradient of mean(exp(-x²/2)) at a 2 x 3 tensor of ones."""

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from ..shared.shares import ALMOST, HALF_UNDERSTOOD, NOTHING, SLIP


def _answer(value: str) -> str:
    return f"gradient_by_hand = {value}"


def _mistake(id: str, message: str, *values: str, share: float = SLIP) -> Mistake:
    first, *others = map(_answer, values)
    return Mistake(id, message, first, also=others, share=share)


GRADIENT_BY_HAND = Exercise(
    name="gradient_by_hand",
    forbidden=READY_MADE_MODELS,
    correct=[
        _answer("-np.exp(-1 / 2) / 6"),
        _answer("-0.1011"),
        "import math\n" + _answer("-1 / (6 * math.sqrt(math.e))"),
        "import torch\n" + _answer("-torch.exp(torch.tensor(-0.5)) / 6"),
    ],
    cases=[Case("Your value, rounded to four decimal places", "gradient_by_hand")],
    decimals=4,
    mistakes=[
        _mistake(
            "sum-for-mean",
            "That is the slope of one term on its own. The function is the mean of its terms, "
            "not their sum: how much does each one count?",
            "-np.exp(-1 / 2)",
            "-0.607",
            "-0.61",
        ),
        _mistake(
            "sign-lost",
            "Check the sign. If an entry grows a little from 1, does its term rise or fall? "
            "The chain rule multiplies by the derivative of the exponent, sign and all.",
            "np.exp(-1 / 2) / 6",
        ),
        _mistake(
            "value-for-slope",
            "That equals the value of the function at these entries. You are asked how fast "
            "the value changes when one entry moves.",
            "np.exp(-1 / 2)",
            share=NOTHING,
        ),
        _mistake(
            "three-times-too-large",
            "Your value is too large by a whole factor. The mean runs over every entry of the "
            "tensor: count them. Then check the derivative of the exponent.",
            "-np.exp(-1 / 2) / 2",
            "np.exp(-1 / 2) / 2",
        ),
        _mistake(
            "twice-too-large",
            "Your value is too large by a whole factor. Did the half in the exponent reach its "
            "derivative? Does your mean run over the whole tensor, or over one row?",
            "-np.exp(-1 / 2) / 3",
            "np.exp(-1 / 2) / 3",
        ),
        _mistake(
            "half-not-cancelled",
            "Differentiate the exponent again, slowly. The square brings down a factor of its "
            "own: what does that do to the half?",
            "-np.exp(-1 / 2) / 12",
        ),
        _mistake(
            "exponent-positive",
            "Your exponent has come out positive. The minus sign stands outside the square, "
            "so squaring does not remove it.",
            "-np.exp(1 / 2) / 6",
            "np.exp(1 / 2) / 6",
            "-np.exp(1 / 2)",
        ),
        _mistake(
            "half-missing-from-exponent",
            "The half has gone missing from your exponent. Differentiating an exponential "
            "leaves its exponent just as it was. (In Python, `//` rounds down and `/` does not.)",
            "-np.exp(-1) / 6",
            "-2 * np.exp(-1) / 6",
            "-np.exp(-1)",
        ),
        _mistake(
            "half-outside-exponential",
            "The half belongs inside the exponential, as part of the exponent. Check your "
            "brackets.",
            "-np.exp(-1) / 12",
        ),
        _mistake(
            "half-squared",
            "Only x is squared. The division by 2 comes after the square, not inside it.",
            "-np.exp(-1 / 4) / 6",
            "-np.exp(-1 / 4) / 12",
        ),
        _mistake(
            "exponential-dropped",
            "You have the derivative of the exponent, but the exponential itself has vanished. "
            "The chain rule multiplies the outer derivative by the inner one.",
            "-1 / 6",
            "-1",
            share=HALF_UNDERSTOOD,
        ),
        _mistake(
            "power-rule-on-exponential",
            "The power rule is for a variable raised to a constant. Here the variable is in the "
            "exponent, and the exponential function has a rule of its own.",
            "-np.exp(-3 / 2) / 12",
            "np.exp(-3 / 2) / 12",
            share=HALF_UNDERSTOOD,
        ),
        _mistake(
            "entries-miscounted",
            "Count the entries of a tensor with 2 rows and 3 columns again. A mean divides by "
            "all of them.",
            "-np.exp(-1 / 2) / 5",
        ),
        _mistake(
            "divided-twice",
            "You seem to have divided by the number of entries twice. The mean does it once.",
            "-np.exp(-1 / 2) / 36",
        ),
        _mistake(
            "substituted-too-early",
            "The slope is not zero here. If you put in x = 1 first, only a constant is left: "
            "differentiate first, and put the number in afterwards.",
            "0",
            share=NOTHING,
        ),
        _mistake(
            "too-few-decimals",
            "The check compares four decimal places, and rounding too soon spoils the last of "
            "them. Type the expression, and let Python do the arithmetic.",
            "-0.101",
            "-0.1",
            "-0.607 / 6",
            "-0.61 / 6",
            share=ALMOST,
        ),
        _mistake(
            "whole-gradient",
            "That is the whole gradient. Its entries are all equal, so give just one of them, "
            "as a single number.",
            "np.full((2, 3), -np.exp(-1 / 2) / 6)",
            share=ALMOST,
        ),
    ],
    hints=[
        "Write the mean out as a sum of terms, one for each entry, times a constant. How many of "
        "those terms change when you move a single entry?",
        "For the term that changes, use the chain rule: the derivative of exp(u) is exp(u) times "
        "the derivative of u. What is u here?",
        "Put in x = 1 only after differentiating, and keep the constant from the mean. You can "
        "type an expression with `np.exp`.",
    ],
)
