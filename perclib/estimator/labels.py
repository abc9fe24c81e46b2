"""Encodes labels of any kind as 0, 1, 2, ..., and refuses those that scikit-learn refuses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets

from perclib.estimator.loop import Codes

Labels = NDArray[Any]


def find_classes(y: Labels) -> tuple[Labels, Codes]:
    """The distinct labels, sorted, and each row's place among them."""
    # Two classes are found by two comparisons. Sorting y can take as long as the training.
    is_first = y == y[:1]
    pair = y[[0, is_first.argmin()]]
    if np.all(is_first ^ (y == pair[1:])):
        check_classification_targets(pair)
        classes = np.unique(pair)
        return classes, (is_first if classes[1] == y[0] else ~is_first).astype(np.int32)
    check_classification_targets(y)
    classes = np.unique(y)
    return classes, np.searchsorted(classes, y).astype(np.int32)


def encode(y: Labels, classes: Labels) -> Codes:
    """Each row's place among `classes`, which were given beforehand."""
    present, codes = find_classes(y)
    place = {label: code for code, label in enumerate(classes.tolist())}
    if unknown := [label for label in present.tolist() if label not in place]:
        raise ValueError(f"y has labels {unknown} that are not in classes, {classes.tolist()}.")
    return np.array([place[label] for label in present.tolist()], dtype=np.int32)[codes]
