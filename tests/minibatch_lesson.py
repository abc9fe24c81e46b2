"""Lesson 3's own cells, run outside a notebook."""

from functools import cache
from pathlib import Path

import nbformat

NOTEBOOK = Path(__file__).parent.parent / "source/03-minibatch/minibatch.ipynb"
ANSWERS = ["answer-LinearModel", "answer-Perceptron", "answer-PerceptronOptimizer"]


@cache
def cells():
    return {cell.id: cell.source for cell in nbformat.read(NOTEBOOK, as_version=4).cells}


def run_cells(*ids, **namespace):
    """The variables after these cells have run, starting from the given ones."""
    for cell in ids:
        exec(cells()[cell], namespace)
    return namespace
