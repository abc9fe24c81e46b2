"""What an author needs to define an exercise, and the hidden test that marks it."""

from perclib.exercises.definition import Case, Exercise, Mistake, Tensor
from perclib.exercises.hidden import grade

__all__ = ["Case", "Exercise", "Mistake", "Tensor", "grade"]
