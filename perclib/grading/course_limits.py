"""Reads the limits on students' code, and how it is confined, from nbgrader_config.py."""

import math
from dataclasses import replace

from perclib.course.folder import Course
from perclib.course.settings import validated
from perclib.sandbox.limits import Limits, Sandbox


def course_limits(course: Course) -> Limits:
    """From `c.Limits` and `c.Sandbox`, and from nbgrader's own time limit for a cell."""
    settings = dict(course.config.Limits)
    for section in (course.config.Execute, course.config.ExecutePreprocessor):
        if "timeout" in section:
            has_limit = isinstance(section.timeout, int | float) and section.timeout > 0
            settings.setdefault("cell_seconds", section.timeout if has_limit else math.inf)
    if Limits.notebook_seconds / 2 < (cell := validated(Limits, settings).cell_seconds) < math.inf:
        settings.setdefault("notebook_seconds", 2 * cell)
    sandbox = validated(Sandbox, course.config.Sandbox)
    return replace(validated(Limits, settings), sandbox=sandbox)
