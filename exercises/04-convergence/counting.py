"""Exercise 4: the mistakes of a run, and the weights after each."""

from functools import partial

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from ..shared.inputs import labels, quarters
from .shared import (
    LABELS,
    LOOP_MISTAKES,
    ROWS,
    SETUP,
    training_case,
    training_steps,
)

ANSWER = """
def count_mistakes(X, y, n_epochs=1000, eta=1.0):
    rows = with_ones(X)
    w = np.zeros(rows.shape[1])
    mistakes, path = 0, [w.copy()]
    for _ in range(n_epochs):
        before = mistakes
        for row, label in zip(rows, y):
            if label * (row @ w) <= 0:
                w = w + eta * label * row
                mistakes += 1
                path.append(w)
        if mistakes == before:
            break
    return mistakes, np.array(path)
"""
RECORD = "\n                path.append(w)"
COUNT = "\n                mistakes += 1"

_case = partial(training_case, "count_mistakes")

COUNT_MISTAKES = Exercise(
    name="count_mistakes",
    parts=["the count", "the path"],
    forbidden=READY_MADE_MODELS,
    setup=SETUP,
    correct=[
        ANSWER,
        ANSWER.replace("w = w + ", "w += ").replace("append(w)", "append(w.tolist())"),
        """
        def count_mistakes(X, y, n_epochs=1000, eta=1.0):
            signed = y[:, None] * with_ones(X)
            path = [[0.0] * signed.shape[1]]
            for _ in range(n_epochs):
                if (signed @ path[-1]).min() > 0:
                    break
                for z in signed:
                    if not z @ path[-1] > 0:
                        path += [path[-1] + eta * z]
            return len(path) - 1, path
        """,
    ],
    cases=[
        _case("One -1 row", [[2]], [-1], 1, 0.25),
        _case("One +1 row, whose score starts at exactly 0", [[2]], [1], 1, 0.25),
        _case("The second row is right already", [[0.5], [1.0]], [1, 1], 1, 1.0),
        _case("Two mistakes, one after the other", [[1], [3]], [1, -1], 1, 1.0),
        _case("Several epochs, until one is clean", [[0], [1]], [-1, 1], 20, 2.0),
        _case("No line fits, so `n_epochs` ends the run", ROWS, LABELS, 2, 0.5),
        Case(
            "The lesson's corridor, with the default `n_epochs` and `eta`",
            """
            from perckit.data import corridor_data
            X, y, _ = corridor_data(gap=0.2)
            count_mistakes(X, y)
            """,
        ),
    ],
    hidden=[
        _case("Many rows", quarters(71, 12, 2), labels(72, 12), 3, 0.125),
        _case("A square matrix", quarters(73, 4, 3), [1, -1, -1, 1], 30, 1.0),
        _case("Ties", [[1, 1], [-1, 0], [0, 0], [1, -1]], [1, -1, 1, -1], 4, 4.0),
    ],
    steps=training_steps("count_mistakes"),
    mistakes=[
        *LOOP_MISTAKES,
        Mistake(
            "weights-never-updated",
            "You count and record every row as a mistake, because the weights stay at zero. "
            "Is the update stored in `w`?",
            {"w + eta * label * row": "w"},
        ),
        Mistake(
            "epoch-cut-short",
            "An epoch of yours ends early, at its first mistake or at its first right row. "
            "Every epoch visits every row: look for a `break`.",
            {RECORD: RECORD + "\n                break"},
            also=[{RECORD: RECORD + "\n            else:\n                break"}],
        ),
        Mistake(
            "append-assigned",
            "Your path has become `None`. `append` changes a list in place and returns nothing, "
            "so its result should not be stored.",
            {"path.append": "path = path.append"},
        ),
        Mistake(
            "ragged-path",
            "The entries of `path` are not all of one shape, so they make no array. Print it: "
            "each mistake should add one entry, which is a whole vector of weights.",
            {"path.append": "path.extend"},
        ),
        Mistake(
            "rows-recorded",
            "Your path holds the rows that went wrong. It should hold the weights.",
            {"append(w)": "append(row)"},
        ),
        Mistake(
            "path-aliased",
            "The count is right, but every entry after the start shows the final weights. `+=` "
            "changes an array in place, so your list holds one array many times over. "
            "Each entry needs to be an array of its own.",
            {"w = w + ": "w += "},
        ),
        Mistake(
            "recorded-before-update",
            "Your path runs one mistake behind. Entry k should hold the weights after the k-th "
            "update, not before it.",
            {"append(w)": "append(w - eta * label * row)"},
        ),
        Mistake(
            "recorded-every-row",
            "Your path grows on every row. It should grow only on a mistake: check the "
            "indentation.",
            {RECORD: RECORD.replace("    ", "", 1)},
        ),
        Mistake(
            "nothing-recorded",
            "The count is right, but your path holds only the start. Each mistake adds an entry.",
            {RECORD: ""},
        ),
        Mistake(
            "updates-recorded",
            "Your path holds the changes to the weights. It should hold the weights themselves.",
            {"append(w)": "append(eta * label * row)"},
        ),
        Mistake(
            "not-counted",
            "`mistakes` stays at 0, so the first epoch looks clean and the run ends there.",
            {COUNT: ""},
        ),
        Mistake(
            "count-overwritten",
            "Your count never gets past 1. It is being set where it should grow: `=+` and `+=` "
            "are not the same.",
            {"+= 1": "= 1"},
        ),
        Mistake(
            "every-row-counted",
            "You count every row that you visit, not just the mistakes. Check the indentation.",
            {COUNT + RECORD: RECORD + COUNT.replace("    ", "", 1)},
        ),
    ],
    hints=[
        "Inside the loops you have one row, which already has its leading 1, and its label. "
        "The textbook rule looks at their signed score.",
        "On a mistake three things happen: the weights change, the count grows, and the new "
        "weights join `path`. There is no separate bias to update.",
        "A list holds the array itself, not a snapshot of it. If you change `w` in place, "
        "store a copy.",
    ],
)
