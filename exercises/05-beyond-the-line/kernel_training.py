"""The textbook rule, keeping a count for each row in place of weights."""

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS

SCORE = "K[i] @ (counts * y)"
TEST = "y[i] * s <= 0"
UPDATE = "counts[i] += 1"
ROWS = np.array([[1, 0], [2, 1], [0, 1], [1, 2]])
KERNEL = ROWS @ ROWS.T + 1
LABELS = np.array([1, -1, -1, 1])
LINE, LINE_LABELS = [3, 2, 0, 1, -2], [-1, 1, 1, 1, 1]


def _shuffled(setup: str, order: str) -> dict[str, str]:
    return {
        "for epoch in": f"{setup}\n    for epoch in",
        "for i in range(len(y)):": f"{order}\n        for i in order:",
    }


# Each way of shuffling draws other orders.
SHUFFLES = [
    _shuffled("pass", "order = np.random.permutation(len(y))"),
    _shuffled("order = np.arange(len(y))", "np.random.shuffle(order)"),
    _shuffled("order = np.random.permutation(len(y))", "pass"),
    _shuffled("import random; order = list(range(len(y)))", "random.shuffle(order)"),
    _shuffled("import random", "order = list(range(len(y))); random.shuffle(order)"),
    _shuffled("import random", "order = random.sample(range(len(y)), len(y))"),
    _shuffled("np.random.seed(42)", "order = np.random.permutation(len(y))"),
    *(
        _shuffled(f"rng = np.random.default_rng({seed}); order = np.arange(len(y))", draw)
        for seed in ("", 0, 1, 42)
        for draw in ("order = rng.permutation(len(y))", "rng.shuffle(order)")
    ),
]


def _case(about: str, K: ArrayLike, y: ArrayLike, **settings: int) -> Case:
    arguments = "".join(f", {name}={value}" for name, value in settings.items())
    K, y = np.array(K, dtype=float), np.array(y)
    return Case(about, f"train_kernel_perceptron(K, y{arguments})", K=K, y=y)


def _hidden() -> list[Case]:
    """Polynomial kernels of small whole numbers, so that ties are common and exact."""
    rng = np.random.default_rng(54)
    cases = []
    for n, degree, n_epochs in [(3, 1, 6), (7, 2, 4), (10, 1, 3), (12, 3, 12)]:
        X = rng.integers(-2, 3, (n, 2))
        K, y = (1 + X @ X.T) ** degree / 4, rng.choice([-1, 1], n)
        cases.append(_case(f"{n} rows, degree {degree}", K, y, n_epochs=n_epochs))
    return cases


TRAIN_KERNEL_PERCEPTRON = Exercise(
    name="train_kernel_perceptron",
    forbidden=READY_MADE_MODELS,
    needs=["kernel_scores"],
    correct=[
        f"""
        def train_kernel_perceptron(K, y, n_epochs=10):
            counts = np.zeros(len(y), dtype=int)
            for epoch in range(n_epochs):
                for i in range(len(y)):
                    s = {SCORE}
                    if {TEST}:
                        {UPDATE}
            return counts
        """,
        """
        def train_kernel_perceptron(K, y, n_epochs=10):
            counts = np.zeros(len(y))
            for epoch in range(n_epochs):
                for i, label in enumerate(y):
                    counts[i] += label * kernel_scores(K, y, counts)[i] <= 0
            return counts
        """,
        """
        def train_kernel_perceptron(K, y, n_epochs=10):
            scores, counts = np.zeros(len(y)), [0] * len(y)
            for epoch in range(n_epochs):
                before = sum(counts)
                for i in range(len(y)):
                    if np.sign(scores[i]) != y[i]:
                        counts[i] += 1
                        scores += y[i] * K[:, i]
                if sum(counts) == before:
                    break
            return counts
        """,
    ],
    cases=[
        _case("Two alike rows with the same label", [[1, 0.5], [0.5, 1]], [1, 1], n_epochs=1),
        _case("Two alike rows with opposite labels", [[1, 0.5], [0.5, 1]], [-1, 1], n_epochs=1),
        _case("Two unlike rows, each with a score of zero", np.eye(2), [-1, -1], n_epochs=2),
        _case("Four rows for one epoch", KERNEL, LABELS, n_epochs=1),
        _case("Four rows for three epochs", KERNEL, LABELS, n_epochs=3),
        _case(
            "Five rows, some of which make several updates",
            np.outer(LINE, LINE) + 1,
            LINE_LABELS,
            n_epochs=5,
        ),
        _case(
            "Two equal rows with opposite labels, and the default n_epochs", [[1, 1]] * 2, [1, -1]
        ),
    ],
    hidden=_hidden(),
    steps=[
        _case("Before any update (n_epochs=0)", KERNEL, LABELS, n_epochs=0),
        *(_case(f"Epoch 1, row {i}", KERNEL[:i, :i], LABELS[:i], n_epochs=1) for i in range(1, 5)),
        *(
            _case(
                f"Epoch {epoch}, at the first row whose count differs "
                f"(n_epochs={epoch - 1} gives you the counts that it starts from)",
                KERNEL,
                LABELS,
                n_epochs=epoch,
            )
            for epoch in (2, 3)
        ),
    ],
    mistakes=[
        Mistake(
            "stuck-at-zero",
            "Your counts never leave zero. At the start every score is exactly zero: does your "
            "test treat that as a mistake? Is the new count a whole number, and is it stored?",
            {TEST: "y[i] * s < 0"},
        ),
        Mistake(
            "other-tie-rule",
            "This is lesson 1's prediction rule, which leaves a row labelled +1 alone when its "
            "score is exactly zero. Here the textbook rule is graded: zero is a mistake for "
            "either label.",
            {TEST: "(s >= 0) != (y[i] > 0)"},
        ),
        Mistake(
            "tie-goes-negative",
            "A row labelled -1 makes no update when its score is exactly zero. Under the textbook "
            "rule, zero is a mistake for either label.",
            {TEST: "(s > 0) != (y[i] > 0)"},
        ),
        Mistake(
            "label-not-consulted",
            "Your test looks at the score alone. Whether a score is a mistake depends on the "
            "row's label.",
            {TEST: "s <= 0"},
        ),
        Mistake(
            "updates-when-right",
            "You update on the rows that are right, and pass over those that are wrong.",
            {TEST: "y[i] * s >= 0"},
        ),
        Mistake(
            "margin-demanded",
            "Rows on their correct side make updates too. Any y·s above zero is correct, however "
            "small: a score need not reach its label.",
            {TEST: "y[i] * s < 1"},
            also=[{TEST: "y[i] * s <= 1"}, {TEST: "s != y[i]"}],
        ),
        Mistake(
            "every-row-updated",
            "Every row's count goes up in every epoch, mistake or not. Check the test, and that "
            "the score is worked out from the latest counts.",
            {TEST: "True"},
        ),
        Mistake(
            "label-added-to-count",
            "You add the label to the count. The score already multiplies by the label, so a "
            "count only ever goes up.",
            {UPDATE: "counts[i] += y[i]"},
        ),
        Mistake(
            "returns-signed-counts",
            "The sizes are right, but yours carry the sign of the label. Return plain counts.",
            {"return counts": "return counts * y"},
        ),
        Mistake(
            "count-goes-down",
            "Your counts go down. A count records how many updates its row has made.",
            {UPDATE: "counts[i] -= 1"},
        ),
        Mistake(
            "count-stops-at-one",
            "No count of yours ever passes 1. A row can be a mistake again in a later epoch.",
            {UPDATE: "counts[i] = 1"},
        ),
        Mistake(
            "all-counts-raised",
            "A mistake raises every row's count. It should raise only that of the row in hand.",
            {UPDATE: "counts += 1"},
        ),
        Mistake(
            "labels-left-out-of-score",
            "In your score every training row votes for +1. Each should vote for its own label.",
            {SCORE: "K[i] @ counts"},
        ),
        Mistake(
            "no-row-votes-against",
            "No row is ever outvoted by the other class in your score. It should sum over all "
            "the training rows, each with its own label and not that of the row being scored.",
            {SCORE: "K[i] @ counts * y[i]"},
        ),
        Mistake(
            "only-own-vote",
            "Each of your rows is scored by its own count alone. The score is a sum over all the "
            "training rows.",
            {SCORE: "K[i, i] * counts[i] * y[i]"},
        ),
        Mistake(
            "another-row-scored",
            "You test every row with the same score. Which entry of the scores belongs to row `i`?",
            {SCORE: "K[0] @ (counts * y)"},
            also=[{SCORE: "(K @ (counts * y)).sum()"}],
        ),
        Mistake(
            "counts-left-out-of-score",
            "Your score does not depend on the counts, so an update changes nothing.",
            {SCORE: "K[i] @ y"},
        ),
        Mistake(
            "counts-as-yes-or-no",
            "A row that has made several updates votes only once in your score. It should vote "
            "once for each.",
            {"(counts * y)": "((counts > 0) * y)"},
        ),
        Mistake(
            "only-earlier-rows-vote",
            "Your score sums over the earlier rows only. From the second epoch on, later rows "
            "have counts too.",
            {SCORE: "K[i, :i] @ (counts * y)[:i]"},
        ),
        Mistake(
            "bias-twice",
            "You add a bias of your own. Use `K` just as it is given: any bias is already in it.",
            {SCORE: "(K[i] + 1) @ (counts * y)"},
        ),
        Mistake(
            "stale-predictions",
            "You score all the rows at the start of an epoch. Each row must be scored with the "
            "counts as they are when its turn comes.",
            {
                "for i in range(len(y)):": "for i, s in enumerate(K @ (counts * y)):",
                f"s = {SCORE}": "pass",
            },
        ),
        Mistake(
            "if-on-a-vector",
            "Your `if` is given a whole vector, and cannot tell whether that is true. Test the "
            "score and the label of row `i` alone.",
            {SCORE: "K @ (counts * y)"},
        ),
        Mistake(
            "epochs-ignored",
            "You make the same number of passes whatever `n_epochs` says. Does the loop use it, "
            "and does `return` wait until the loop has finished?",
            {"range(n_epochs)": "range(1)"},
            also=[{"range(n_epochs)": "range(10)"}],
        ),
        Mistake(
            "epochs-off-by-one",
            "You make one pass too few or too many. Count the values that your `range` yields.",
            {"range(n_epochs)": "range(1, n_epochs)"},
            also=[{"range(n_epochs)": "range(n_epochs + 1)"}],
        ),
        Mistake(
            "return-in-row-loop",
            "Your function stops after the very first row. Check the indentation of `return`.",
            {"\n    return counts": "\n            return counts"},
        ),
        Mistake(
            "epoch-cut-short",
            "You leave the epoch at its first mistake. Every row has its turn: look for a `break`.",
            {UPDATE: f"{UPDATE}; break"},
        ),
        Mistake(
            "rows-shuffled",
            "You visit the rows in a random order. That is common in practice, but the counts "
            "then depend on the draw. Here every epoch takes the rows in order.",
            SHUFFLES[0],
            also=SHUFFLES[1:],
        ),
    ],
    hints=[
        "The rule has the same three parts as ever: score the row, test for a mistake, update. "
        "`K[i]` holds row i's likeness to every training row.",
        "The score is the sum from the last exercise, with the counts as they stand now. The "
        "test is the textbook rule's, so mind the tie.",
        "Adding row i to the weights once more is recorded by changing a single entry of "
        "`counts`. Its label is already taken care of by the score.",
    ],
)
