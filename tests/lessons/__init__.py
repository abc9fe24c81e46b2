"""The definitions of the five lessons' exercises."""

from pathlib import Path

from perclib.exercises.loading import load_module


def definitions(module):
    return load_module(Path(__file__).parents[2], module)
