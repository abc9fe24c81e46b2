"""The exercises of lesson 5, 05-beyond-the-line."""

from perclib.exercises.lessons.beyond_the_line.features import XOR_FEATURES
from perclib.exercises.lessons.beyond_the_line.kernel_scores import KERNEL_SCORES
from perclib.exercises.lessons.beyond_the_line.kernel_training import TRAIN_KERNEL_PERCEPTRON
from perclib.exercises.lessons.beyond_the_line.multiclass_prediction import PREDICT_MULTICLASS
from perclib.exercises.lessons.beyond_the_line.multiclass_training import TRAIN_MULTICLASS
from perclib.exercises.lessons.beyond_the_line.network_scores import NETWORK_SCORES
from perclib.exercises.lessons.beyond_the_line.network_training import TRAIN_NETWORK

EXERCISES = [
    PREDICT_MULTICLASS,
    TRAIN_MULTICLASS,
    XOR_FEATURES,
    KERNEL_SCORES,
    TRAIN_KERNEL_PERCEPTRON,
    NETWORK_SCORES,
    TRAIN_NETWORK,
]
