"""Checks the estimator's parameters. scikit-learn's own way to do this is private."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np

from perclib.estimator.training import Weights


class InvalidParameterError(ValueError, TypeError):
    """A parameter is out of range or of the wrong type. It has the bases of scikit-learn's."""


def check_parameters(given: Mapping[str, Any]) -> None:
    n_epochs, eta, seed = given["n_epochs"], given["eta"], given["random_state"]
    rules = {
        "n_epochs": (isinstance(n_epochs, Integral) and int(n_epochs) >= 1, "an int of 1 or more"),
        "eta": (isinstance(eta, Real) and 0 < float(eta) < math.inf, "a finite number above 0"),
        "shuffle": (isinstance(given["shuffle"], bool | np.bool_), "True or False"),
        "random_state": (
            0 <= int(seed) < 2**32
            if isinstance(seed, Integral)
            else isinstance(seed, np.random.RandomState | None),
            "None, a RandomState or an int from 0 to 2**32 - 1",
        ),
        "weights": (given["weights"] in get_args(Weights), f"one of {get_args(Weights)}"),
    }
    for name, (holds, wanted) in rules.items():
        if not holds:
            raise InvalidParameterError(
                f"The {name!r} parameter of PerceptronClassifier must be {wanted}. "
                f"Got {given[name]!r} instead."
            )
