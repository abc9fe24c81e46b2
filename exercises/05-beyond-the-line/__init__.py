"""The exercises of lesson 5, 05-beyond-the-line."""

from .features import XOR_FEATURES
from .kernel_scores import KERNEL_SCORES
from .kernel_training import TRAIN_KERNEL_PERCEPTRON
from .multiclass_prediction import PREDICT_MULTICLASS
from .multiclass_training import TRAIN_MULTICLASS
from .network_scores import NETWORK_SCORES
from .network_training import TRAIN_NETWORK

EXERCISES = [
    PREDICT_MULTICLASS,
    TRAIN_MULTICLASS,
    XOR_FEATURES,
    KERNEL_SCORES,
    TRAIN_KERNEL_PERCEPTRON,
    NETWORK_SCORES,
    TRAIN_NETWORK,
]
