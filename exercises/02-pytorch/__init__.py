"""The exercises of lesson 2, 02-pytorch."""

from .gradient import GRADIENT_BY_HAND
from .logistic import TRAIN_LOGISTIC
from .perceptron import TRAIN_PERCEPTRON

EXERCISES = [GRADIENT_BY_HAND, TRAIN_PERCEPTRON, TRAIN_LOGISTIC]
