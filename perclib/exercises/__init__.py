"""What an author needs to define an exercise, and the hidden test that marks it."""

from perckit.checking.expectations.rules import (
    any_order,
    at_least,
    at_most,
    between,
    in_order,
    same_groups,
)
from perclib.exercises.case_inputs import Tensor
from perclib.exercises.definition import Case, Exercise, Mistake
from perclib.exercises.hidden_test import grade
from perclib.exercises.loading import reuse

__all__ = [
    "Case",
    "Exercise",
    "Mistake",
    "Tensor",
    "any_order",
    "at_least",
    "at_most",
    "between",
    "grade",
    "in_order",
    "reuse",
    "same_groups",
]
