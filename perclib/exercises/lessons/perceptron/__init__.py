"""The exercises of lesson 1, in the order of the notebook."""

from perclib.exercises.lessons.perceptron.by_hand import TRAIN_BY_HAND
from perclib.exercises.lessons.perceptron.evaluate import EVALUATE
from perclib.exercises.lessons.perceptron.predict import PREDICT
from perclib.exercises.lessons.perceptron.train import TRAIN
from perclib.exercises.lessons.perceptron.train_and_test import TRAIN_AND_TEST
from perclib.exercises.lessons.perceptron.weighted_sum import WEIGHTED_SUM

EXERCISES = [WEIGHTED_SUM, PREDICT, TRAIN_BY_HAND, TRAIN, EVALUATE, TRAIN_AND_TEST]
