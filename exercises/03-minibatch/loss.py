"""Perceptron.loss: the share of rows with y·s <= 0."""

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from . import batches, slips
from .classes import LOSS, SETUP, perceptron

CALL = """
model = Perceptron()
model.w = w
model.loss(X, y)
"""
TWICE = """
model = Perceptron()
model.w = w
model.loss(X, y)
model.loss(X[:3], y[:3])
"""
FIRST_USE = """
model = Perceptron()
model.loss(X, y)
None if model.w is None else model.w.shape
"""


def case(about: str, batch: batches.Batch, code: str = CALL) -> Case:
    return Case(about, code, **batch._asdict())


def answer(body: str) -> str:
    return perceptron(loss=body)


def giving(value: str) -> str:
    """An answer that works out `value` from the scores s and the mask `wrong`."""
    return answer(f"s = self.score(X)\nwrong = y * s <= 0\nreturn {value}")


def share(rows: str) -> str:
    return giving(f"({rows}).float().mean()")


MISTAKES = [
    Mistake(
        "accuracy",
        "You measure the share of rows that are right. A loss is small when the model is good: "
        "which sign does y·s have on a mistake?",
        share("y * s > 0"),
        also=[share("y * s >= 0"), share("self.predict(X) == y")],
    ),
    Mistake(
        "count",
        "You return how many mistakes there are. The loss is their share of the rows, between 0 "
        "and 1, so that batches of different sizes can be compared.",
        giving("wrong.sum()"),
        also=[giving("(y * s < 0).sum()"), giving("(self.predict(X) != y).sum()")],
    ),
    Mistake(
        "count-of-right",
        "You return how many rows are correct. The loss is about the mistakes, and is a share "
        "between 0 and 1.",
        giving("(y * s > 0).sum()"),
    ),
    Mistake(
        "percentage",
        "Your loss is a hundred times too large. It is a share between 0 and 1, not a percentage.",
        giving("100 * wrong.float().mean()"),
    ),
    Mistake(
        "label-minus-prediction",
        "Each mistake counts 2 or -2 in your loss, which is the gap between the labels -1 and +1. "
        "A mistake should count 1, and be found from its signed score.",
        share("(y - self.predict(X)).abs()"),
        also=[share("y - self.predict(X)")],
    ),
    Mistake(
        "tie-never-wrong",
        "Only rows exactly on the boundary go wrong: you count them as right. Is y·s = 0 a "
        "mistake under the textbook rule?",
        share("y * s < 0"),
    ),
    Mistake(
        "other-tie-rule",
        "You count wrong predictions, as lesson 1 did. This lesson uses the textbook rule, "
        "under which a row on the boundary is a mistake even when its label is +1.",
        share("self.predict(X) != y"),
    ),
    Mistake(
        "tie-goes-negative",
        "A row on the boundary with label -1 is counted as right. Under the textbook rule a "
        "score of zero is a mistake for both labels.",
        share("(s > 0) != (y > 0)"),
    ),
    Mistake(
        "zero-one-labels",
        "Every row with label -1 counts as a mistake, as happens when that label becomes 0 in a "
        "product or a comparison. The labels are -1 and +1: use them as they come.",
        share("(y + 1) / 2 * s <= 0"),
        also=[share("(s > 0).float() != y"), share("(s >= 0).float() != y")],
    ),
    Mistake(
        "labels-not-consulted",
        "You count the rows on one side of the boundary, whatever their labels. A negative score "
        "is just what a row with label -1 should have.",
        share("s <= 0"),
        also=[share("s < 0"), share("s > 0"), share("s >= 0")],
    ),
    Mistake(
        "one-class-only",
        "You count the mistakes of one class only. A row of either label can be on the wrong side.",
        share("wrong & (y > 0)"),
        also=[share("wrong & (y < 0)")],
    ),
    Mistake(
        "column-against-row",
        "Every label is being paired with every score: a column of shape (n, 1) against shape "
        "(n,) broadcasts to an n by n table. Print the shape of what you average.",
        share("y[:, None] * s <= 0"),
        also=[share("self.predict(X)[:, None] != y")],
    ),
    Mistake(
        "label-outside-comparison",
        "The label is multiplied in after the comparison, so your loss can even be negative. "
        "Look at your brackets: it is the product y·s that is compared with zero.",
        share("y * (s <= 0)"),
    ),
    Mistake(
        "loss-for-error",
        "Your loss depends on how large the scores are, as L does. This method only counts: each "
        "row is a mistake or is not.",
        share("torch.clamp(-y * s, min=0)"),
        also=[
            share("y * s"),
            share("-y * s"),
            share("y * s * wrong"),
            giving("torch.relu(-y * s).sum()"),
            giving("(y * s)[wrong].mean()"),
            share("(y - s) ** 2"),
            share("(y - s).abs()"),
        ],
    ),
    Mistake(
        "margin-demanded",
        "Rows on the correct side count as mistakes when they are near the boundary. Any y·s "
        "above zero is right, however small.",
        share("y * s <= 1e-9"),
        also=[share("y * s < 1"), share("y * s <= 1")],
    ),
    Mistake(
        "all-rows-counted",
        "Your loss is 1 even when every row is right. Are you comparing raw scores with labels, "
        "or taking the length of a mask, which counts its `False` entries too?",
        giving("len(wrong) / len(y)"),
        also=[share("s != y")],
    ),
    Mistake(
        "wrong-denominator",
        "You count the mistakes rightly, but do not divide by the number of rows. Which axis of "
        "`X` runs over the rows?",
        giving("wrong.sum() / X.shape[1]"),
        also=[giving("wrong.sum() / X.numel()"), giving("wrong.float().mean() / len(X)")],
    ),
    Mistake(
        "share-rounded",
        "Your share has been rounded. Look for `//`, `int` or `round`, and return all its digits.",
        giving("wrong.sum() // len(y)"),
        also=[giving(f"round(wrong.float().mean().item(), {places})") for places in (2, 3)],
    ),
    Mistake(
        "one-verdict-for-all",
        "You give one verdict on the whole batch, so the loss is only ever 0 or 1. Judge each "
        "row by itself, then find the share. Note that `@` adds the rows' products up.",
        share("y @ s <= 0"),
        also=[share("wrong.any()"), share("wrong[0]"), giving("(y * s).mean() <= 0")],
    ),
    Mistake(
        "not-averaged",
        "You return a verdict for each row. The loss sums them up in one number: the share that "
        "are mistakes.",
        giving("wrong.float()"),
        also=[giving("wrong"), giving("wrong / len(y)")],
    ),
    Mistake(
        "mean-of-booleans",
        "Unlike NumPy, torch will not average truth values or whole numbers. Turn them into "
        "floats first, as the cell above the exercise does.",
        giving("wrong.mean()"),
    ),
    Mistake(
        "numpy-on-a-tensor",
        "That is NumPy's way of writing it, and it does not work on a tensor. The cell above the "
        "exercise shows how torch turns a mask into numbers; a tensor has a `mean` of its own.",
        giving("np.mean(wrong)"),
    ),
    Mistake(
        "if-on-a-vector",
        "Python's `if` makes one decision, and you need one for each row. A comparison of "
        "tensors gives you all of them at once.",
        giving("1.0 if wrong else 0.0"),
    ),
    Mistake(
        "score-bypassed",
        "A new model has no weights until `score` has drawn them, and the training loop asks for "
        "the loss first. Get the scores from the method that you inherit.",
        answer(LOSS.replace("self.score(X)", "(X @ self.w)")),
        also=[
            answer(LOSS.replace("self.score(X)", f"torch.{product}(X, self.w)"))
            for product in ("matmul", "mv")
        ],
    ),
    *slips.calling_score(answer, LOSS),
]

EXERCISE = Exercise(
    name="Perceptron.loss",
    forbidden=READY_MADE_MODELS,
    setup=SETUP,
    needs=["LinearModel.score", "LinearModel.predict"],
    correct=[
        perceptron(),
        giving("wrong.sum().item() / len(y)"),
        giving("1 - torch.mean((torch.sign(s) == y).double())"),
        giving("sum(1 for a, b in zip(s, y) if not a * b > 0) / X.shape[0]"),
    ],
    cases=[
        case("One row, on its correct side", batches.ONE_RIGHT),
        case("One row, on its wrong side", batches.ONE_WRONG),
        case("A row of each label, both correct", batches.ALL_RIGHT),
        case("A row with label +1, exactly on the boundary", batches.TIE_POSITIVE),
        case("A row with label -1, exactly on the boundary", batches.TIE_NEGATIVE),
        case("As many rows as columns", batches.SQUARE),
        case("Mistakes in both classes", batches.BOTH_CLASSES),
        case("Rows that are correct by a hair's breadth", batches.NEAR_TIES),
        case("A second call, on fewer rows", batches.BOTH_CLASSES, TWICE),
        Case("A new model's first use", FIRST_USE, X=batches.SQUARE.X, y=batches.SQUARE.y),
    ],
    hidden=[case(about, batch) for about, batch in batches.HIDDEN.items()],
    mistakes=MISTAKES,
    hints=[
        "A `Perceptron` is a `LinearModel`, so it has your `score` method. Begin with the "
        "signed score y·s of every row.",
        "Compare the signed scores with zero to get a mask: `True` for each mistake. Mind the "
        "rows that are exactly at zero.",
        "The share of `True` in a mask is the mean of its entries, once they are floats.",
    ],
    tolerance=1e-4,
)
