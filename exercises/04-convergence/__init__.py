"""The exercises of lesson 4, in the order of the notebook."""

from .averaged import TRAIN_AVERAGED
from .counting import COUNT_MISTAKES
from .geometry import MARGIN, RADIUS
from .pocket import TRAIN_POCKET
from .proof import (
    LENGTH_CEILING,
    MISTAKE_BOUND,
    PROGRESS_FLOOR,
)
from .separator import FIND_SEPARATOR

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
