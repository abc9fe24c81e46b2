"""Exercise 8: keep the best weights seen."""

from dataclasses import replace
from functools import partial

from perclib.exercises import Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from ..shared.inputs import labels, quarters
from .shared import (
    LABELS,
    LOOP_MISTAKES,
    ROWS,
    SETUP,
    WRONG,
    overlap_case,
    training_case,
    training_steps,
)

ANSWER = """
def train_pocket(X, y, n_epochs=10, eta=1.0):
    rows = with_ones(X)
    w = np.zeros(rows.shape[1])
    pocket, fewest = w.copy(), len(rows)
    for _ in range(n_epochs):
        for row, label in zip(rows, y):
            if label * (row @ w) <= 0:
                w = w + eta * label * row
                errors = np.sum(y * (rows @ w) <= 0)
                if errors < fewest:
                    pocket, fewest = w, errors
    return pocket
"""
ERRORS = "np.sum(y * (rows @ w) <= 0)"
LOOK = ANSWER[ANSWER.index("                errors =") : ANSWER.index("    return")]

_case = partial(training_case, "train_pocket")


def _also_when_counting(tie_rule: Mistake, comparison: str) -> Mistake:
    """Whoever trains by predictions is likely to count the errors by them too."""
    predicted = f"(rows @ w {comparison} 0) != (y > 0)"
    both = {WRONG: f"(row @ w {comparison} 0) != (label > 0)", ERRORS: f"np.sum({predicted})"}
    return replace(tie_rule, also=[both])


TRAIN_POCKET = Exercise(
    name="train_pocket",
    parts=["the bias", "*the weights"],
    forbidden=READY_MADE_MODELS,
    setup=SETUP,
    correct=[
        ANSWER,
        ANSWER.replace("w = w + ", "w += ").replace("= w, errors", "= list(w), errors"),
        """
        def train_pocket(X, y, n_epochs=10, eta=1.0):
            signed = y[:, None] * with_ones(X)
            seen = [np.zeros(signed.shape[1])]
            for z in list(signed) * n_epochs:
                seen.append(seen[-1] + eta * z * (z @ seen[-1] <= 0))
            return seen[np.argmax([np.mean(signed @ w > 0) for w in seen])]
        """,
    ],
    cases=[
        _case("One row", [[2]], [-1], 1, 0.25),
        _case("The second update is better than the first", [[1], [-1]], [1, -1], 1, 1.0),
        _case("The second update is worse than the first", [[1], [2], [3]], [1, 1, -1], 1, 1.0),
        _case("Two updates that are equally good", [[1], [3]], [1, -1], 1, 0.5),
        _case("One point with both labels", [[2], [2]], [1, -1], 1, 1.0),
        _case("Weights with a row on their boundary", [[1], [0], [2]], [1, -1, -1], 3, 1.0),
        _case("The best weights come in a later epoch", [[1], [2], [3]], [-1, 1, 1], 8, 2.0),
        _case("Two features", ROWS, LABELS, 3, 0.5),
        overlap_case("train_pocket"),
    ],
    hidden=[
        _case("Many rows", quarters(81, 20, 2), labels(82, 20), 4, 0.125),
        _case("A square matrix", quarters(83, 5, 4), [1, -1, -1, 1, -1], 2, 1.0),
        _case("One feature", quarters(85, 9, 1), labels(86, 9), 12, 4.0),
        _case("Ties", [[1, 1], [-1, 0], [0, 0], [1, -1]], [1, -1, 1, -1], 2, 1.0),
    ],
    steps=training_steps("train_pocket"),
    mistakes=[
        _also_when_counting(LOOP_MISTAKES[0], ">="),
        Mistake(
            "pocket-stays-empty",
            "You always return zeros. Either no update is made (at the start every signed "
            "score is exactly 0), or better weights never reach `pocket`. Print your count of "
            "errors beside `fewest`, just before you compare them.",
            {"errors < fewest": "errors > fewest"},
            also=[LOOP_MISTAKES[1].code],
        ),
        _also_when_counting(LOOP_MISTAKES[2], ">"),
        *LOOP_MISTAKES[3:],
        Mistake(
            "last-weights",
            "You return the last weights, not the best. Does the pocket take only weights that "
            "make fewer errors, and is it what you return? If `w` is changed in place, a pocket "
            "that holds the same array changes with it: it needs a copy.",
            {"w = w + ": "w += "},
        ),
        Mistake(
            "record-not-kept",
            "Worse weights can push better ones out of your pocket. When the pocket changes, "
            "the number to beat must change with it.",
            {"pocket, fewest = w, errors": "pocket = w"},
        ),
        Mistake(
            "record-follows-the-last",
            "You compare new weights with the ones just before them, not with the best so far. "
            "The number to beat changes only when the pocket does.",
            {"pocket, fewest = w, errors": "pocket = w\n                fewest = errors"},
        ),
        Mistake(
            "loss-for-error",
            "You judge the weights by how wrong their scores are. The pocket only counts rows.",
            {ERRORS: "np.maximum(0, -y * (rows @ w)).sum()"},
        ),
        Mistake(
            "scores-for-labels",
            "You count a row as an error unless its score is exactly its label. "
            "Only the sign of a score matters.",
            {ERRORS: "np.sum(rows @ w != y)"},
        ),
        Mistake(
            "labels-along-columns",
            "The labels are being matched with the columns, not with the rows. Python works "
            "through `*` and `@` from left to right: use brackets, so that the scores come first.",
            {ERRORS: "np.sum(y * rows @ w <= 0)"},
        ),
        Mistake(
            "latest-on-a-tie",
            "You swap when new weights are only as good as the pocket's. The earliest must stay.",
            {"errors < fewest": "errors <= fewest"},
        ),
        Mistake(
            "first-weights",
            "Your pocket keeps the weights of the first update for ever. Are the errors counted "
            "on all the rows each time? And does training carry on after a swap?",
            {ERRORS: "0"},
        ),
        Mistake(
            "boundary-rows-forgiven",
            "When you count errors, a row with a score of exactly 0 can pass as right. In this "
            "lesson it is an error, whatever its label.",
            {ERRORS: "np.sum(y * (rows @ w) < 0)"},
            also=[
                {ERRORS: "np.sum((rows @ w >= 0) != (y > 0))"},
                {ERRORS: "np.sum((rows @ w > 0) != (y > 0))"},
            ],
        ),
        Mistake(
            "labels-left-out-of-errors",
            "Your count of errors does not use each row's own label. It needs the whole of `y`.",
            {ERRORS: "np.sum(rows @ w <= 0)"},
            also=[{ERRORS: "np.sum(label * (rows @ w) <= 0)"}],
        ),
        Mistake(
            "keeps-the-worst",
            "Your pocket prefers weights with more errors. Are you counting the rows that are "
            "right?",
            {ERRORS: "np.sum(y * (rows @ w) > 0)"},
        ),
        Mistake(
            "looks-once-an-epoch",
            "You look at the weights only when an epoch ends, and miss better ones on the way. "
            "Look after every update.",
            {LOOK: LOOK.replace(" " * 16, " " * 8)},
        ),
        Mistake(
            "errors-of-old-weights",
            "You count the errors before the update, so the weights that you judge are one "
            "update behind.",
            {ERRORS: "np.sum(y * (rows @ (w - eta * label * row)) <= 0)"},
            also=[
                {
                    ERRORS: "np.sum(y * (rows @ (old := w - eta * label * row)) <= 0)",
                    "= w, errors": "= old, errors",
                }
            ],
        ),
        Mistake(
            "training-from-the-pocket",
            "You undo an update that does not improve on the pocket. Training carries on from "
            "the new weights, good or bad: the pocket only watches.",
            {"    return": "                w = pocket\n    return"},
        ),
    ],
    hints=[
        "Train exactly as in `count_mistakes`. The pocket watches, and never changes `w`.",
        "Straight after an update, count how many of all the rows have a signed score of zero "
        "or less under the new weights. One matrix product gives all the scores.",
        "If that count beats the record, two things change: the pocket and the record. Make "
        "sure that later updates cannot alter the array in the pocket.",
    ],
)
