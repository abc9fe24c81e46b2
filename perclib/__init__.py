"""The perceptron, as the lessons teach it: a tested reference for every exercise."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from perckit.perceptron.data import create_toy_data, perceptron_data, random_data
    from perclib.estimator import PerceptronClassifier
    from perclib.reference.autograd import (
        train_logistic_regression_SGD_pytorch,
        train_perceptron_SGD_pytorch,
    )
    from perclib.reference.minibatch import LinearModel, Perceptron, PerceptronOptimizer
    from perclib.reference.online import evaluate, predict, train, weighted_sum

__all__ = [
    "LinearModel",
    "Perceptron",
    "PerceptronClassifier",
    "PerceptronOptimizer",
    "create_toy_data",
    "evaluate",
    "perceptron_data",
    "predict",
    "random_data",
    "train",
    "train_logistic_regression_SGD_pytorch",
    "train_perceptron_SGD_pytorch",
    "weighted_sum",
]

# Names load on first use, so that `import perclib` does not wait for torch.
_HOMES = {
    "perckit.data": ("create_toy_data", "perceptron_data", "random_data"),
    "perclib.estimator": ("PerceptronClassifier",),
    "perclib.reference.autograd": (
        "train_logistic_regression_SGD_pytorch",
        "train_perceptron_SGD_pytorch",
    ),
    "perclib.reference.minibatch": ("LinearModel", "Perceptron", "PerceptronOptimizer"),
    "perclib.reference.online": ("evaluate", "predict", "train", "weighted_sum"),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home), name)
    raise AttributeError(f"module 'perclib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
