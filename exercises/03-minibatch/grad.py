"""Perceptron.grad: the sum of y·x over the mistakes."""

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from . import batches, slips
from .classes import GRAD, SETUP, perceptron

CALL = """
model = Perceptron()
model.w = w
model.grad(X, y)
"""
TWICE = """
model = Perceptron()
model.w = w
model.grad(X, y)
model.w = -model.w
model.grad(X, y)
"""


def case(about: str, batch: batches.Batch, code: str = CALL) -> Case:
    return Case(about, code, **batch._asdict())


def answer(body: str) -> str:
    return perceptron(grad=body)


def giving(value: str, *, wrong: str = "y * s <= 0", first: str = "") -> str:
    """An answer that works out `value` from the scores s, a mask, and each mistake's y·x."""
    return answer(
        f"s = self.score(X)\nwrong = {wrong}\npulls = (y[:, None] * X)[wrong]\n"
        f"{first}\nreturn {value}"
    )


def over(wrong: str) -> str:
    return giving("pulls.sum(0)", wrong=wrong)


MISTAKES = [
    Mistake(
        "sign-flipped",
        "You have the gradient, which points uphill. Despite its name, `grad` returns the "
        "downhill direction, the one that `step` will add to the weights.",
        giving("-pulls.sum(0)"),
        also=[
            giving("self.predict(X)[wrong] @ X[wrong]"),
            giving("-pulls.sum(0) / len(X)"),
            giving("-pulls.sum(0)", wrong="y * s < 0"),
        ],
    ),
    Mistake(
        "labels-converted-again",
        "Rows with label -1 pull three times too hard. 2y - 1 is for labels of 0 and 1; these "
        "are -1 and +1 already.",
        giving("(2 * y - 1)[wrong] @ X[wrong]"),
        also=[giving("(2 * y - 1)[wrong] @ X[wrong]", wrong="y * s < 0")],
    ),
    Mistake(
        "label-left-out",
        "You add up the mistaken rows without their labels. A row with label -1 must pull the "
        "weights the opposite way from a row with label +1.",
        giving("X[wrong].sum(0)"),
        also=[giving("-X[wrong].sum(0)")],
    ),
    Mistake(
        "one-class-only",
        "Only one class ever moves the weights. A mistake of either label adds to the sum.",
        over("(y * s <= 0) & (y > 0)"),
        also=[over("(y * s <= 0) & (y < 0)")],
    ),
    Mistake(
        "divided-by-rows",
        "You average over the batch. `grad` is a plain sum: dividing by k is left to `step`, and "
        "would otherwise happen twice.",
        giving("pulls.sum(0) / len(X)"),
        also=[giving("pulls.sum(0) / len(X)", wrong="y * s < 0")],
    ),
    Mistake(
        "divided-by-mistakes",
        "You average over the mistakes. `grad` is their plain sum, so two mistakes pull harder "
        "than one, and no mistakes give zeros.",
        giving("pulls.mean(0)"),
        also=[giving("pulls.sum(0) / max(len(pulls), 1)")],
    ),
    Mistake(
        "stuck-at-zero",
        "Rows exactly on the boundary are left out, so weights that start at zero would never "
        "move. Pick the same rows that your `loss` counts.",
        over("y * s < 0"),
    ),
    Mistake(
        "other-tie-rule",
        "You pick the rows with a wrong prediction, as lesson 1 did. Under this lesson's "
        "textbook rule a row on the boundary is a mistake even when its label is +1.",
        over("self.predict(X) != y"),
    ),
    Mistake(
        "label-minus-prediction",
        "Your result is twice too large. With labels of -1 and +1, a label and a wrong "
        "prediction differ by 2. The formula uses the label alone, on the rows with y·s <= 0.",
        giving("(y - self.predict(X)) @ X"),
        also=[giving("2 * pulls.sum(0)")],
    ),
    Mistake(
        "every-row-updated",
        "Rows that are already right add to your sum. Only the mistakes should, each judged by "
        "its own signed score.",
        giving("y @ X"),
        also=[giving("wrong.any() * (y @ X)"), giving("y @ X / len(X)"), over("s != y")],
    ),
    Mistake(
        "scaled-by-loss",
        "You add up every row, then scale the total by the loss. Each row is in the sum or out of "
        "it, according to its own signed score.",
        giving("self.loss(X, y) * (y @ X)"),
    ),
    Mistake(
        "updates-when-right",
        "You sum over the rows that are right and leave out the mistakes. Which sign does y·s "
        "have on a mistake?",
        over("y * s > 0"),
        also=[over("y * s >= 0")],
    ),
    Mistake(
        "label-not-consulted",
        "You pick rows by the sign of the score alone. Whether a score is a mistake depends on "
        "the row's label too.",
        over("s <= 0"),
        also=[over("s < 0")],
    ),
    Mistake(
        "margin-demanded",
        "Rows on the correct side add to your sum when they are near the boundary. Any y·s above "
        "zero is right, however small.",
        over("y * s < 1"),
        also=[over("y * s <= 1")],
    ),
    Mistake(
        "score-in-update",
        "Your result depends on how large the scores are. The score only decides whether a row "
        "is a mistake; what the row then adds does not depend on it.",
        giving("s[wrong] @ X[wrong]"),
        also=[
            giving("(y * s)[wrong] @ X[wrong]"),
            giving("(y * s)[wrong] @ pulls"),
            giving("torch.clamp(-y * s, min=0) * y @ X"),
        ],
    ),
    Mistake(
        "labels-along-columns",
        "Shape (k,) times shape (k, p) lines the k numbers up with the columns, not the rows. "
        "That is an error for most sizes, and silently wrong when k = p. Look again at the "
        "demonstration of broadcasting above the exercise.",
        giving("(wrong * y * X).sum(0)"),
        also=[
            giving("(y[wrong] * X[wrong]).sum(0)"),
            giving("wrong * y * X"),
            giving("y[wrong] * X[wrong]"),
            giving("(y * X)[wrong].sum(0)"),
            giving("(wrong[:, None] * y * X).sum(0)"),
            giving("(wrong * (y[:, None] * X)).sum(0)"),
            giving("(wrong * y * X).mean(0)"),
        ],
    ),
    Mistake(
        "product-the-wrong-way",
        "Your matrix product runs only when k = p, and is wrong even then. The k numbers belong "
        "to the rows of `X`: write down both shapes and see which sizes must meet.",
        giving("X @ (wrong * y)"),
    ),
    Mistake(
        "mask-on-one-side",
        "Your rows and labels no longer pair up. If the mask picks out some of the one, it must "
        "pick the same ones out of the other.",
        giving("y @ X[wrong]"),
        also=[giving("(y[wrong][:, None] * X).sum(0)")],
    ),
    Mistake(
        "mask-in-a-matrix-product",
        "A matrix product needs two tensors of one type, and yours differ. `*` turns a mask into "
        "ones and zeros for you; `@` does not.",
        giving("wrong @ (y[:, None] * X)"),
    ),
    Mistake(
        "rows-not-summed",
        "You return a row for each row, or each mistake, of the batch. `grad` is their sum: one "
        "vector with the shape of the weights.",
        giving("pulls"),
        also=[giving("(wrong * y)[:, None] * X")],
    ),
    Mistake(
        "summed-to-a-number",
        "You add everything up to a single number. Each weight needs an entry of its own, so sum "
        "over the rows only.",
        giving("pulls.sum()"),
    ),
    Mistake(
        "summed-along-rows",
        "Your sums run along each row, which gives a number for each row. You want one for each "
        "weight: which axis should disappear?",
        giving("pulls.sum(1)"),
        also=[giving("((wrong * y)[:, None] * X).sum(1)")],
    ),
    Mistake(
        "column-result",
        "The numbers are right, but they have two axes. Added to weights of shape (p,), they "
        "would give the weights a second axis too.",
        giving("pulls.sum(0, keepdim=True)"),
        also=[giving("pulls.sum(0)[:, None]")],
    ),
    Mistake(
        "one-mistake-only",
        "Only one of the batch's mistakes reaches your result. If you wrote a loop, look for a "
        "`return` inside it, or an `=` that overwrites the total.",
        giving("pulls[:1].sum(0)"),
        also=[giving("pulls[-1:].sum(0)"), giving("next(iter(pulls), None)")],
    ),
    Mistake(
        "no-vector-without-mistakes",
        "A batch without mistakes needs a result too, and of the usual shape: a zero for each "
        "weight.",
        giving("sum(pulls)"),
        also=[giving("pulls.sum(0) if wrong.any() else None")],
    ),
    Mistake(
        "bias-never-updated",
        "The bias gets no update. It is the last weight, and learns from the column of ones as "
        "any weight learns from its column.",
        giving("pulls[:, :-1].sum(0)"),
        also=[giving("pulls.sum(0)", first="pulls[:, -1] = 0")],
    ),
    Mistake(
        "new-weights-returned",
        "Your result has the weights added in. `grad` returns only the direction; moving the "
        "weights is the optimiser's job.",
        giving("self.w + pulls.sum(0)"),
        also=[giving("self.w", first="self.w += pulls.sum(0)")],
    ),
    Mistake(
        "changes-its-inputs",
        "Your first call is right and a second one is not, so the first changed the rows, the "
        "labels or the weights. `grad` only reads them: beware of `*=`, `+=` and assigning to "
        "entries.",
        giving("X[wrong].sum(0)", first="X *= y[:, None]"),
        also=[
            giving("pulls.sum(0)", first="self.w += pulls.sum(0)"),
            giving("y @ X", first="y[~wrong] = 0"),
        ],
    ),
    Mistake(
        "if-on-a-vector",
        "Python's `if` makes one decision, which will do for one row but not for a batch. Use a "
        "mask to decide for every row at once.",
        giving("(y * X).sum(0) if wrong else torch.zeros(X.shape[1])"),
        also=[giving("y * X if wrong else torch.zeros(X.shape[1])")],
    ),
    *slips.calling_score(answer, GRAD),
]

EXERCISE = Exercise(
    name="Perceptron.grad",
    forbidden=READY_MADE_MODELS,
    setup=SETUP,
    needs=["Perceptron.loss"],
    correct=[
        perceptron(),
        giving("((wrong * y).unsqueeze(1) * X).sum(dim=0)"),
        giving("X.T @ torch.where(wrong, y, 0.0)"),
        answer("""
            total = torch.zeros(X.shape[1])
            for x, label in zip(X, y):
                if label * (x @ self.w) <= 0:
                    total += label * x
            return total
        """),
    ],
    cases=[
        case("One row, on its wrong side", batches.ONE_WRONG),
        case("One row, on its correct side", batches.ONE_RIGHT),
        case("A row with label +1, exactly on the boundary", batches.TIE_POSITIVE),
        case("A row with label -1, exactly on the boundary", batches.TIE_NEGATIVE),
        case("A batch without mistakes", batches.ALL_RIGHT),
        case("As many rows as columns", batches.SQUARE),
        case("Mistakes in both classes", batches.BOTH_CLASSES),
        case("Rows that are correct by a hair's breadth", batches.NEAR_TIES),
        case("A second call, with the weights reversed", batches.SQUARE, TWICE),
    ],
    hidden=[case(about, batch) for about, batch in batches.HIDDEN.items()],
    mistakes=MISTAKES,
    hints=[
        "Follow the walk-through above the exercise, one column of its table at a time, and "
        "print each shape as you go. It begins with the mask that you made in `loss`.",
        "A mask can pick rows out, as an index, or switch them off, as a factor of 0 or 1. "
        "Either will do.",
        "Each row is scaled by its own label, so the labels must stand in a column to meet `X`. "
        "Then add up so that k disappears and p is left.",
    ],
    tolerance=1e-5,
)
