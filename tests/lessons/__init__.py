"""The definitions of the five lessons' exercises."""

from pathlib import Path

from perclib.exercises.loading import load_module


def definitions(module):
    source = f"{module.replace('.', '/')}.py" if "." in module else module
    return load_module(Path(__file__).parents[2] / "exercises", source)
