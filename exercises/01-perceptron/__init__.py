"""The exercises of lesson 1, in the order of the notebook."""

from .by_hand import TRAIN_BY_HAND
from .evaluate import EVALUATE
from .predict import PREDICT
from .train import TRAIN
from .train_and_test import TRAIN_AND_TEST
from .weighted_sum import WEIGHTED_SUM

EXERCISES = [WEIGHTED_SUM, PREDICT, TRAIN_BY_HAND, TRAIN, EVALUATE, TRAIN_AND_TEST]
