"""The exercises of lesson 4, in the order of the notebook."""

from perclib.exercises.lessons.convergence.averaged import TRAIN_AVERAGED
from perclib.exercises.lessons.convergence.counting import COUNT_MISTAKES
from perclib.exercises.lessons.convergence.geometry import MARGIN, RADIUS
from perclib.exercises.lessons.convergence.pocket import TRAIN_POCKET
from perclib.exercises.lessons.convergence.proof import (
    LENGTH_CEILING,
    MISTAKE_BOUND,
    PROGRESS_FLOOR,
)
from perclib.exercises.lessons.convergence.separator import FIND_SEPARATOR

EXERCISES = [
    RADIUS,
    MARGIN,
    FIND_SEPARATOR,
    COUNT_MISTAKES,
    PROGRESS_FLOOR,
    LENGTH_CEILING,
    MISTAKE_BOUND,
    TRAIN_POCKET,
    TRAIN_AVERAGED,
]
