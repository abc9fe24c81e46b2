"""Exercise 3: three epochs on paper."""

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from ..shared.shares import ALMOST, HALF_UNDERSTOOD, NOTHING, SLIP

NAMES = ["after_epoch_1", "after_epoch_2", "after_epoch_3"]

WORKED_BY_PROGRAM = """
rows = np.array([[1, 1, 1], [1, 1, 2], [1, 0, 0], [1, -1, 0]])
w, ends = np.zeros(3), []
for epoch in range(3):
    for x, y in zip(rows, [1, 1, -1, -1]):
        s = x @ w
        guess = 1 if s >= 0 else -1
        if guess != y:
            w = w + y * x
    ends.append(0.1 * w)
after_epoch_1, after_epoch_2, after_epoch_3 = ends
"""

MISTAKES = [
    Mistake(
        "other-tie-rule",
        "You used the other tie rule, the textbook's, which updates whenever y·s ≤ 0. Your "
        "arithmetic is right for that rule. Here a score of 0 predicts +1, and a row changes "
        "the weights only if its prediction is wrong: look at the very first row again.",
        {"guess != y": "y * s <= 0"},
        share=ALMOST,
    ),
    Mistake(
        "tie-goes-negative",
        "You have taken a score of exactly 0 to predict -1. Look again at which label "
        "`predict` gives there.",
        {"s >= 0": "s > 0"},
        share=ALMOST,
    ),
    Mistake(
        "stuck-at-zero",
        "Your weights never leave zero. With zero weights every score is 0, which still "
        "predicts a label. Is that label right for all four rows?",
        {"guess != y": "y * s < 0"},
        share=NOTHING,
    ),
    Mistake(
        "eta-left-out",
        "The directions are right, but every step is ten times too long. "
        "Where does the learning rate come in?",
        {"0.1 * w": "w"},
        share=SLIP,
    ),
    Mistake(
        "update-doubled",
        "Every step is twice too long, as happens with y - ŷ, which is ±2 for these labels. "
        "Compare your update with the one in the pseudocode.",
        {"y * x": "(y - guess) * x"},
        share=SLIP,
    ),
    Mistake(
        "update-wrong-way",
        "Your updates point the wrong way. A mistake on a -1 row has to lower that row's "
        "score: look at the signs in the update, the label's among them.",
        {"w + y * x": "w - y * x"},
        share=SLIP,
    ),
    Mistake(
        "every-row-updated",
        "You update on every row. The perceptron leaves the weights alone when its prediction "
        "is already right.",
        {"guess != y": "True"},
        share=NOTHING,
    ),
    Mistake(
        "epochs-restart",
        "Epoch 1 is right, but your weights are the same after every epoch. Epoch 2 starts "
        "from the weights that epoch 1 ended with: with those, what is predicted for row 1?",
        {"range(3):": "range(3):\n    w = np.zeros(3)"},
        share=HALF_UNDERSTOOD,
    ),
    Mistake(
        "stale-weights",
        "You score all four rows with the weights from the start of the epoch. An update takes "
        "effect at once, so the very next row meets the new weights.",
        {"range(3):": "range(3):\n    old = w", "x @ w": "x @ old"},
        share=HALF_UNDERSTOOD,
    ),
    Mistake(
        "one-update-an-epoch",
        "Your epoch 2 holds only its first update. An epoch carries on through all four rows, "
        "and can hold several updates.",
        {"w = w + y * x": "w = w + y * x\n            break"},
        share=HALF_UNDERSTOOD,
    ),
    Mistake(
        "second-tie-missed",
        "Epoch 1 is right, but an update is missing from epoch 2. A score of exactly 0 comes up "
        "again there: what does it predict, and what is that row's label?",
        {"guess != y": "guess != y and (epoch == 0 or s != 0)"},
        share=SLIP,
    ),
    Mistake(
        "changes-for-weights",
        "You give the change that each epoch makes. Each answer should be the weights themselves, "
        "as they stand when the epoch ends.",
        {"= ends": "= np.diff(ends, axis=0, prepend=0)"},
        share=SLIP,
    ),
    Mistake(
        "one-epoch-behind",
        "You give the weights at the start of each epoch. Give those at its end.",
        {"= ends": "= [0 * w, *ends[:2]]"},
        share=SLIP,
    ),
    Mistake(
        "rows-for-epochs",
        "You give the weights after each of the first three rows. One epoch is a pass over all "
        "four rows, so three epochs make twelve visits.",
        {"zip(rows, [1, 1, -1, -1])": "[(rows[epoch], [1, 1, -1][epoch])]"},
        share=HALF_UNDERSTOOD,
    ),
    Mistake(
        "bias-sign",
        "The two feature weights are right, but the first number has the wrong sign. "
        "It is updated like the others, with the row's label.",
        {"0.1 * w": "0.1 * w * [-1, 1, 1]"},
        share=SLIP,
    ),
    Mistake(
        "bias-last",
        "The numbers are right, but the bias is in the last place. Here the column of ones "
        "comes first, and so does its weight.",
        {"0.1 * w": "0.1 * np.roll(w, -1)"},
        share=ALMOST,
    ),
    Mistake(
        "bias-dropped",
        "The two feature weights are right, but each answer needs three numbers. "
        "The first is the weight of the column of ones.",
        {"0.1 * w": "0.1 * w[1:]"},
        share=SLIP,
    ),
]

TRAIN_BY_HAND = Exercise(
    name="train_by_hand",
    forbidden=READY_MADE_MODELS,
    defines=NAMES,
    decimals=6,
    correct=[
        WORKED_BY_PROGRAM,
        """
        after_epoch_1 = (-0.1, 0, 0)
        after_epoch_2 = (-0.1, 0.1, 0.1)
        after_epoch_3 = (-0.1, 0.1, 0.1)
        """,
        """
        after_epoch_1 = [-1 / 10, -0.0, 0.0]
        after_epoch_2 = after_epoch_3 = np.array([-1, 1, 1], dtype=np.float32) / 10
        """,
    ],
    cases=[Case(f"The weights after epoch {i}", name) for i, name in enumerate(NAMES, start=1)],
    mistakes=MISTAKES,
    hints=[
        "Make a table with a line for each visit to a row: the weights, the score, the "
        "prediction, the label and, if those two differ, the new weights.",
        "At the start every score is 0, and a score of 0 predicts +1. Which is the first row "
        "for which that is wrong?",
        "Epoch 1 has one update and epoch 2 has two. Carry the weights over from each row to "
        "the next, and from each epoch to the next.",
    ],
)
