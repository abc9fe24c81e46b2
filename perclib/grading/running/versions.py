"""Answers that may be right on the student's machine and wrong on this one."""

import ast

from perclib.exercises.cells import parse
from perclib.gradebook.records import TestResult


def version_doubts(test: TestResult) -> list[str]:
    """A reason for review, if the student's own check may have passed."""
    if not test.verdict or test.verdict.mistake != "zero-slope-at-kink":
        return []
    called = {node.attr for node in ast.walk(parse(test.answer)) if isinstance(node, ast.Attribute)}
    if called.isdisjoint({"clamp", "clamp_min", "clamp_max", "clip"}):
        return []
    return [
        f"{test.name} uses clamp, whose slope on the kink changed in PyTorch 2.14. "
        "It may have passed the student's check on an older version."
    ]
