"""Exercise 6: the call on the test set. It is made inside a function, so no figure will do."""

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from ..shared.inputs import floats, labels, quarters
from ..shared.term import MAKE_TOY_DATA

ANSWER = """
def train_and_test(X_train, X_test, y_train, y_test):
    start = np.zeros(X_train.shape[1])
    w, b = train(X_train, y_train, start, 0.0, n_epochs=5, eta=0.1)
    training_error = evaluate(X_train, y_train, w, b)
    test_error = evaluate(X_test, y_test, w, b)
    return training_error, test_error
"""
CALL = "evaluate(X_test, y_test, w, b)"


def _case(
    about: str, X_train: ArrayLike, X_test: ArrayLike, y_train: ArrayLike, y_test: ArrayLike
) -> Case:
    return Case(
        about,
        "train_and_test(X_train, X_test, y_train, y_test)",
        X_train=floats(X_train),
        X_test=floats(X_test),
        y_train=np.array(y_train),
        y_test=np.array(y_test),
    )


def _arbitrary(seed: int, n_train: int, n_test: int, p: int) -> Case:
    # Steps of 0.1 are inexact, so irrational features keep every later score clear of a tie.
    X = np.round(np.sin(quarters(seed, n_train + n_test, p) + np.arange(p) + 0.1) * np.e, 5)
    y = labels(seed + 1, n_train + n_test)
    return _case("Other data", X[:n_train], X[n_train:], y[:n_train], y[n_train:])


def _toy(about: str, class_sep: float) -> Case:
    split = f"toy_data.split(class_sep={class_sep})"
    return Case(about, f"{MAKE_TOY_DATA}train_and_test(*{split})")


def _typed_in(places: int) -> str:
    """An answer that holds the toy data's test error, to so many decimal places."""
    return (
        f"{MAKE_TOY_DATA}X, X_test, y, y_test = toy_data.split()\n"
        "figure = evaluate(X_test, y_test, *train(X, y, np.zeros(2), 0.0, n_epochs=5))"
    ) + ANSWER.replace(CALL, f"round(figure, {places})")


TRAIN_AND_TEST = Exercise(
    name="train_and_test",
    parts=["the training error", "the test error"],
    forbidden=READY_MADE_MODELS,
    needs=["weighted_sum", "predict", "train", "evaluate"],
    correct=[
        ANSWER,
        ANSWER.replace(CALL, "float(np.mean(predict(X_test, w, b) != y_test))"),
        """
        def train_and_test(X_train, X_test, y_train, y_test):
            w, b = train(X_train, y_train, np.zeros(len(X_train[0])), 0, 5)
            return [evaluate(X, y, w=w, b=b) for X, y in [(X_train, y_train), (X_test, y_test)]]
        """,
    ],
    cases=[
        _case(
            "Two rows to train on, and five to test on",
            [[-2], [3]],
            [[4.0], [-1.0], [0.25], [-3.0], [-5.0]],
            [-1, 1],
            [1, -1, -1, -1, 1],
        ),
        _toy("The lesson's data", 1.75),
        _toy("Classes that lie closer together", 1.0),
    ],
    hidden=[_arbitrary(41, 12, 17, 3), _arbitrary(43, 9, 9, 2), _arbitrary(45, 7, 23, 5)],
    mistakes=[
        Mistake(
            "training-error-twice",
            "Your test error is the training error again. It has to come from rows that "
            "training never saw.",
            {CALL: "training_error"},
        ),
        Mistake(
            "figure-typed-in",
            "Your test error is the toy data's, whatever data comes in. Work it out from the "
            "function's own arguments, not from a figure or from the notebook's variables.",
            _typed_in(12),
            also=[_typed_in(places) for places in (4, 3, 2)],
        ),
        Mistake(
            "sets-mixed",
            "You pair the rows of one set with the labels of the other. Each row must be "
            "judged against its own label.",
            {CALL: "evaluate(X_test, y_train, w, b)"},
        ),
        Mistake(
            "trained-on-test-set",
            "Your model learns from the test rows before it is judged on them, so they are no "
            "longer unseen. Judge the very weights that came from the training set.",
            {CALL: "evaluate(X_test, y_test, *train(X_test, y_test, 0 * w, 0.0, 5))"},
            also=[
                {CALL: "evaluate(X_test, y_test, *train(X_test, y_test, w, b, 5))"},
                {CALL: "evaluate(X_test, y_test, *train(X_test, y_test, w, b))"},
            ],
        ),
        Mistake(
            "untrained-weights",
            "You test the starting weights, which are all zero. Test the ones that `train` "
            "handed back.",
            {CALL: "evaluate(X_test, y_test, 0 * w, 0.0)"},
        ),
        Mistake(
            "bias-left-out",
            "You test the trained weights with a bias of zero. The trained bias is part of "
            "the model.",
            {CALL: "evaluate(X_test, y_test, w, 0.0)"},
        ),
        Mistake(
            "whole-data",
            "Your test error is measured on all the rows, those used for training included. "
            "Only the rows that were held back can say how the model does on new data.",
            {CALL: "evaluate(np.r_[X_train, X_test], np.r_[y_train, y_test], w, b)"},
            also=[
                f"{MAKE_TOY_DATA}X, y = toy_data.points()"
                + ANSWER.replace(CALL, "evaluate(X, y, w, b)")
            ],
        ),
        Mistake(
            "judged-by-itself",
            "Your test error is always 0. The predictions must be compared with the true labels "
            "of the test rows, not with themselves.",
            {CALL: "evaluate(X_test, predict(X_test, w, b), w, b)"},
        ),
        Mistake(
            "predictions-for-error",
            "`test_error` holds a prediction for each row. It should be one number, measured as "
            "the training error is.",
            {CALL: "predict(X_test, w, b)"},
        ),
        Mistake(
            "training-error-lost",
            "The test error is right, but the function returns it alone. Store it as "
            "`test_error`, and leave the last line to return both.",
            {"return training_error, ": "return "},
        ),
        Mistake(
            "accuracy",
            "That is the share of test rows that are right. `evaluate` already gives an error.",
            {CALL: f"1 - {CALL}"},
        ),
        Mistake(
            "results-swapped",
            "Both errors are right, but in the wrong order: the training error comes first.",
            {"training_error, test_error": "test_error, training_error"},
        ),
    ],
    hints=[
        "The model is already trained when your line runs. You only have to measure it.",
        "Look at the line that measures the training error. Which of its four arguments are "
        "the data, and which are the model?",
        "The model stays the same. The rows and their labels must both come from the set that "
        "was held back.",
    ],
)
