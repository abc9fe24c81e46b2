"""What to try on each answer of the k-means notebook, which holds the model answers."""

import numpy as np

from perclib.exercises import Case, Exercise, Mistake, at_most, same_groups

POINTS = np.array([[0.0, 0.0], [1.0, 0.5], [3.0, 3.0], [5.0, 1.0], [6.0, 0.0]])
CENTRES = np.array([[0.0, 1.0], [5.0, 0.0]])
CLOUD = np.random.RandomState(0).normal(size=(30, 3)).round(2)


def by_streets(X, centres):
    return np.abs(X[:, None] - centres).sum(axis=2).argmin(axis=1)


def row_by_row(X, centres):
    return [min(range(len(centres)), key=lambda j: np.linalg.norm(x - centres[j])) for x in X]


PREDICT = Exercise(
    name="predict",
    cases=[
        Case("Two centres", "predict(X, centres)", X=POINTS, centres=CENTRES),
        Case("Three features", "predict(X, centres)", X=CLOUD[:12], centres=CLOUD[-4:]),
    ],
    hidden=[Case("Six centres", "predict(X, centres)", X=CLOUD, centres=CLOUD[:6])],
    correct=[row_by_row],
    mistakes=[
        Mistake("farthest", "Is each point going to its nearest centre?", {"argmin": "argmax"}),
        Mistake("streets", "Measure each distance along a straight line.", by_streets),
    ],
    hints=["Make a table of distances, with a row for each point and a column for each centre."],
)

MOVE_CENTRES = Exercise(
    name="move_centres",
    cases=[
        Case("Two groups", "move_centres(X, labels, 2)", X=POINTS, labels=np.arange(5) // 3),
        Case("Three groups", "move_centres(X, labels, 3)", X=POINTS, labels=np.arange(5) % 3),
    ],
    hidden=[Case("Four groups", "move_centres(X, labels, 4)", X=CLOUD, labels=np.arange(30) % 4)],
    mistakes=[Mistake("sum", "Would more points carry a centre further off?", {".mean(": ".sum("})],
    hints=["`X[labels == 0]` holds the points of the first group."],
)


def cost(result, X):
    return sum(((X[result == j] - X[result == j].mean(axis=0)) ** 2).sum() for j in set(result))


def one_round(X, k):
    return predict(X, spread_out(X, k))  # noqa: F821  (the notebook defines both)


# From any start, the boundary creeps along this line for several rounds, to the one wide gap.
CREEP = np.concatenate([np.linspace(0, 10, 21), np.linspace(14, 17, 40), [30]])[:, None]
HEAPS = (CLOUD / 4 + 5 * np.eye(3)[np.arange(30) % 3]).round(2)

CLUSTER = Exercise(
    name="cluster",
    # The start is random, so which group is called 0 is a matter of luck.
    right_if=same_groups(),
    cases=[
        Case("Three heaps", "cluster(X, 3)", X=HEAPS[:9]),
        Case("A line with a gap and an outlier", "cluster(X, 2)", X=CREEP),
    ],
    hidden=[
        Case("Three larger heaps", "cluster(X, 3)", X=HEAPS),
        # Here even the groups are, so any that are tight enough will do.
        Case("One cloud", "cluster(X, 4)", at_most(62, of=cost), X=CLOUD),
    ],
    mistakes=[Mistake("one-round", "Your centres never move from where they start.", one_round)],
    hints=["Keep the last round's labels, so that you can tell when nothing has changed."],
    forbidden=["sklearn.cluster", "scipy.cluster"],
)
