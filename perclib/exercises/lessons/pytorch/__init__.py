"""The exercises of lesson 2, 02-pytorch."""

from perclib.exercises.lessons.pytorch.gradient import GRADIENT_BY_HAND
from perclib.exercises.lessons.pytorch.logistic import TRAIN_LOGISTIC
from perclib.exercises.lessons.pytorch.perceptron import TRAIN_PERCEPTRON

EXERCISES = [GRADIENT_BY_HAND, TRAIN_PERCEPTRON, TRAIN_LOGISTIC]
