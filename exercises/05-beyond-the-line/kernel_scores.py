"""A score as a vote of the training rows, weighted by likeness."""

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS

VOTE = "K @ (counts * y)"


def _case(about: str, K: ArrayLike, y: ArrayLike, counts: ArrayLike) -> Case:
    K, y, counts = np.array(K, dtype=float), np.array(y), np.array(counts)
    return Case(about, "kernel_scores(K, y, counts)", K=K, y=y, counts=counts)


def _hidden() -> list[Case]:
    rng = np.random.default_rng(53)
    return [
        _case(
            f"{points} points and {n} training rows",
            rng.integers(-8, 9, (points, n)) / 8,
            rng.choice([-1, 1], n),
            rng.integers(0, 5, n),
        )
        for points, n in [(5, 5), (1, 7), (6, 1), (9, 4)]
    ]


KERNEL_SCORES = Exercise(
    name="kernel_scores",
    forbidden=READY_MADE_MODELS,
    correct=[
        f"""
        def kernel_scores(K, y, counts):
            return {VOTE}
        """,
        """
        def kernel_scores(K, y, counts):
            return (K * y * counts).sum(axis=1)
        """,
        """
        def kernel_scores(K, y, counts):
            return [sum(c * label * k for c, label, k in zip(counts, y, row)) for row in K]
        """,
    ],
    cases=[
        _case("One point and two training rows", [[1, 0.25]], [1, -1], [3, 2]),
        _case("Two points and two training rows", [[1, 0.5], [0.25, 1]], [1, -1], [1, 2]),
        _case(
            "Two points, and three training rows of which one never made an update",
            [[0.5, 1, 0], [-1, 0.25, 2]],
            [-1, 1, 1],
            [1, 0, 2],
        ),
        Case(
            "The same call twice",
            "kernel_scores(K, y, counts)\nkernel_scores(K, y, counts)",
            K=np.array([[1, 0.5, 0.25]]),
            y=np.array([-1, 1, -1]),
            counts=np.array([2, 3, 1]),
        ),
    ],
    hidden=_hidden(),
    mistakes=[
        Mistake(
            "labels-left-out",
            "Every training row votes for +1 in your sum. Each should vote for its own label.",
            {VOTE: "K @ counts"},
        ),
        Mistake(
            "counts-left-out",
            "Every training row gets one vote in your sum. A row should count once for each "
            "update that it made, and not at all if it made none.",
            {VOTE: "K @ y"},
        ),
        Mistake(
            "counts-as-yes-or-no",
            "A row that made several updates counts only once in your sum. It was added to the "
            "weights each time.",
            {"counts * y": "(counts > 0) * y"},
        ),
        Mistake(
            "labels-outside-the-sum",
            "You multiply by the labels after summing, but they belong to the training rows, "
            "inside the sum. Python works out `@` and `*` from left to right.",
            {VOTE: "K @ counts * y"},
        ),
        Mistake(
            "counts-outside-the-sum",
            "You multiply by the counts after summing, but they belong to the training rows, "
            "inside the sum. Python works out `@` and `*` from left to right.",
            {VOTE: "K @ y * counts"},
        ),
        Mistake(
            "wrong-axis",
            "You sum down the columns of `K`, over the points. Each point has a row of `K`, and "
            "the sum runs along it, over the training rows.",
            {VOTE: "(counts * y) @ K"},
            also=[{VOTE: "(K * counts * y).sum(axis=0)"}],
        ),
        Mistake(
            "rows-summed",
            "You add everything up into one number. Each point needs a score of its own.",
            {VOTE: "np.sum(K * counts * y)"},
        ),
        Mistake(
            "terms-not-summed",
            "You have all the terms of the sums, but have not added them up.",
            {VOTE: "K * counts * y"},
        ),
        Mistake(
            "votes-summed-too-early",
            "You add up the votes before weighing each by its likeness to the point. There is "
            "just one sum, and it comes last.",
            {VOTE: "K * (counts @ y)"},
            also=[{VOTE: "K.sum(axis=1) * (counts @ y)"}],
        ),
        Mistake(
            "averaged",
            "You take the mean of the terms. The score is their sum.",
            {VOTE: f"{VOTE} / len(y)"},
            also=[{VOTE: f"{VOTE} / counts.sum()"}],
        ),
        Mistake(
            "scores-made-whole",
            "Your scores have lost their fractions. An array made like `counts` or `y` holds only "
            "whole numbers.",
            {VOTE: f"({VOTE}).astype(int)"},
        ),
        Mistake(
            "labels-for-scores",
            "You return predicted labels. This function returns the scores themselves.",
            {VOTE: f"np.where({VOTE} >= 0, 1, -1)"},
            also=[{VOTE: f"np.sign({VOTE})"}, {VOTE: f"{VOTE} >= 0"}],
        ),
        Mistake(
            "bias-twice",
            "You add a bias of your own. Use `K` just as it is given: any bias is already in it.",
            {VOTE: "(K + 1) @ (counts * y)"},
            also=[{VOTE: f"{VOTE} + 1"}],
        ),
        Mistake(
            "changes-its-inputs",
            "A second call with the same arguments gives another result, so the first changed "
            "them. Training will need them as they were: beware of `*=`.",
            {f"return {VOTE}": "counts *= y\n    return K @ counts"},
        ),
        Mistake(
            "kernel-applied-again",
            "You put `K` through an exponential. It holds the kernel's values already, so use it "
            "as it is.",
            {VOTE: "np.exp(-K) @ (counts * y)"},
        ),
    ],
    hints=[
        "Row i of `K` holds the likeness of point i to every training row. Its score is a "
        "weighted sum of that row.",
        "The weight of training row j is the same for every point. Build the vector of those "
        "weights first.",
        "A weighted sum of each row of a matrix is what `weighted_sum` did in lesson 1.",
    ],
)
