"""The limits on students' code, as a course's nbgrader_config.py sets them."""

import math

from perclib.course.folder import CONFIG_FILE, Course
from perclib.errors import CourseError
from perclib.sandbox.limits import Limits

SWITCHES = ("require_confinement", "run_every_cell")


def course_limits(course: Course) -> Limits:
    """From `c.Limits`, and from nbgrader's own time limit for a cell."""
    settings = dict(course.config.Limits)
    known = [name for name in vars(Limits()) if name not in SWITCHES]
    for name, value in settings.items():
        if name not in known or not isinstance(value, int | float) or value <= 0:
            raise CourseError(
                f"c.Limits.{name} in {CONFIG_FILE} cannot be {value!r}. "
                f"Each limit is a positive number, and they are: {', '.join(known)}."
            )
    for section in (course.config.Execute, course.config.ExecutePreprocessor):
        if "timeout" in section:
            has_limit = isinstance(section.timeout, int | float) and section.timeout > 0
            settings.setdefault("cell_seconds", section.timeout if has_limit else math.inf)
    if Limits.notebook_seconds / 2 < settings.get("cell_seconds", 0) < math.inf:
        settings.setdefault("notebook_seconds", 2 * settings["cell_seconds"])
    return Limits(**settings, require_confinement=sandbox_switch(course, "require_confinement"))


def sandbox_switch(course: Course, wanted: str) -> bool:
    """One of `c.Sandbox`. A misspelt one must not pass for a safeguard that is on."""
    for name, value in course.config.Sandbox.items():
        if name not in SWITCHES or not isinstance(value, bool):
            raise CourseError(
                f"c.Sandbox.{name} in {CONFIG_FILE} cannot be {value!r}. "
                f"Each setting is True or False, and they are: {', '.join(SWITCHES)}."
            )
    return bool(course.config.Sandbox.get(wanted))
