"""An exercise as format 1 had them: a loose file, with every answer as text."""

import numpy as np

from perclib.exercises import Case, Exercise, Mistake

CALL = "distance(x, w, b)"

EXERCISES = [
    Exercise(
        name="distance",
        correct=[
            """
            def distance(x, w, b):
                return abs(x @ w + b) / np.linalg.norm(w)
            """,
            """
            def distance(x, w, b):
                return np.abs(np.dot(w, x) + b) / np.sqrt(np.sum(w**2))
            """,
            """
            def distance(x, w, b):
                score = sum(xj * wj for xj, wj in zip(x, w)) + b
                return (score**2 / sum(wj**2 for wj in w)) ** 0.5
            """,
        ],
        cases=[
            Case("A point on the +1 side", CALL, x=np.array([1, 2]), w=np.array([3, 4]), b=3),
            Case("A point on the -1 side", CALL, x=np.array([-2, 0]), w=np.array([3, 4]), b=1),
        ],
        hidden=[
            Case("Three features", CALL, x=np.array([1, -1, 2]), w=np.array([2, 3, 6]), b=-0.5),
            Case("On the boundary", CALL, x=np.array([2.0]), w=np.array([-0.5]), b=1),
        ],
        mistakes=[
            Mistake(
                "signed",
                "Your distance is negative on one side of the boundary. Can a distance be?",
                {"abs(x @ w + b)": "(x @ w + b)"},
            ),
            Mistake(
                "not-scaled",
                "Doubling `w` and `b` leaves the boundary where it is. Does your distance stay?",
                {" / np.linalg.norm(w)": ""},
            ),
        ],
        hints=[
            "The score is zero on the boundary, and grows steadily as you walk away from it.",
            "By how much does the score change for each unit that you walk along `w`?",
        ],
    )
]
