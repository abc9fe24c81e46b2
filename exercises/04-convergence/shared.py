"""What the exercises of lesson 4 have in common."""

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Case, Mistake

from ..shared.inputs import floats
from ..shared.term import MAKE_TOY_DATA

SETUP = """
import numpy as np

def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])
"""

# No line separates these rows, so every epoch has updates.
ROWS = [[1, 2], [2, -1], [-1, 1], [0, -2], [3, 1]]
LABELS = [1, -1, -1, 1, 1]

# The three training loops spell these two parts alike, so the same edits break them all.
WRONG = "label * (row @ w) <= 0"
UPDATE = "w + eta * label * row"

LOOP_MISTAKES = [
    Mistake(
        "other-tie-rule",
        "You used the other tie rule: lesson 1's, which updates only when the prediction is "
        "wrong. This lesson uses the textbook rule, for which a score of exactly 0 is a "
        "mistake whatever the label.",
        {WRONG: "(row @ w >= 0) != (label > 0)"},
    ),
    Mistake(
        "stuck-at-zero",
        "Your weights never leave zero. At the start every signed score is exactly 0: does "
        "your condition call that a mistake, and is the update stored in `w`?",
        {WRONG: "label * (row @ w) < 0"},
    ),
    Mistake(
        "tie-goes-negative",
        "You take a score of exactly 0 to predict -1, so a -1 row on the boundary makes no "
        "update. Under the textbook rule, a score of 0 is a mistake whatever the label.",
        {WRONG: "(row @ w > 0) != (label > 0)"},
    ),
    Mistake(
        "every-row-updated",
        "Rows that are already right change your weights too. Only a mistake may do that.",
        {WRONG: "True"},
        also=[{WRONG: "row @ w != label"}],
    ),
    Mistake(
        "updates-when-right",
        "You update on rows whose signed score is positive. Those are the ones that are right.",
        {WRONG: "label * (row @ w) >= 0"},
    ),
    Mistake(
        "label-not-consulted",
        "Whether you update depends on the score alone. A negative score is a mistake for one "
        "label and just right for the other: use the signed score.",
        {WRONG: "row @ w <= 0"},
    ),
    Mistake(
        "update-subtracted",
        "Your updates point the wrong way. An update should raise its row's signed score.",
        {UPDATE: "w - eta * label * row"},
    ),
    Mistake(
        "label-left-out",
        "Your update goes the same way for both classes. A mistake on a -1 row must lower "
        "that row's score.",
        {UPDATE: "w + eta * row"},
    ),
    Mistake(
        "eta-left-out",
        "Your steps have the same length whatever `eta` is. The learning rate scales every update.",
        {UPDATE: "w + label * row"},
    ),
    Mistake(
        "weights-overwritten",
        "An update replaces your weights, and all that was learnt is lost. It should be a "
        "change to what is already there.",
        {UPDATE: "eta * label * row"},
    ),
    Mistake(
        "if-on-a-vector",
        "An `if` of yours is given a whole array, and can take only one value. Print what it "
        "tests. `rows` and `y` are all the data, `row` and `label` are one row, and `*` makes no "
        "dot product.",
        {WRONG: "y * (row @ w) <= 0"},
        also=[{WRONG: "label * row * w <= 0"}],
    ),
    Mistake(
        "all-labels-in-update",
        "Your update uses the whole array of labels, `y`. This row's own is `label`.",
        {UPDATE: "w + eta * y * row"},
    ),
]


def training_case(
    name: str, about: str, X: ArrayLike, y: ArrayLike, n_epochs: int, eta: float
) -> Case:
    call = f"{name}(X, y, n_epochs={n_epochs}, eta={eta})"
    return Case(about, call, X=floats(X), y=np.array(y))


def training_steps(name: str) -> list[Case]:
    """The first epoch row by row, and then whole epochs."""
    cuts = [(f"Epoch 1, row {row}", row, 1) for row in range(1, len(ROWS) + 1)]
    cuts += [(f"Epoch {epoch}", len(ROWS), epoch) for epoch in (2, 3)]
    return [
        training_case(name, about, ROWS[:row], LABELS[:row], epoch, 0.5)
        for about, row, epoch in cuts
    ]


def overlap_case(name: str) -> Case:
    return Case(
        "Lesson 1's overlapping training set, with the default `n_epochs` and `eta`",
        f"{MAKE_TOY_DATA}X, _, y, _ = toy_data.split(class_sep=0.5)\n{name}(X, y)",
    )
