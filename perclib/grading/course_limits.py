"""Reads the limits on students' code, and how it is confined, from nbgrader_config.py."""

import math
from dataclasses import fields, replace
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from perclib.course.folder import CONFIG_FILE, Course
from perclib.errors import CourseError
from perclib.sandbox.limits import Limits, Sandbox

Settings = TypeVar("Settings", Limits, Sandbox)


def course_limits(course: Course) -> Limits:
    """From `c.Limits` and `c.Sandbox`, and from nbgrader's own time limit for a cell."""
    settings = dict(course.config.Limits)
    for section in (course.config.Execute, course.config.ExecutePreprocessor):
        if "timeout" in section:
            has_limit = isinstance(section.timeout, int | float) and section.timeout > 0
            settings.setdefault("cell_seconds", section.timeout if has_limit else math.inf)
    if Limits.notebook_seconds / 2 < (cell := _validated(Limits, settings).cell_seconds) < math.inf:
        settings.setdefault("notebook_seconds", 2 * cell)
    sandbox = _validated(Sandbox, dict(course.config.Sandbox))
    return replace(_validated(Limits, settings), sandbox=sandbox)


def _validated(kind: type[Settings], settings: dict[str, Any]) -> Settings:
    """A misspelt setting must not pass for a safeguard that is on."""
    known = [field.name for field in fields(kind) if field.name != "sandbox"]
    try:
        if not (unknown := sorted(settings.keys() - known)):
            return TypeAdapter(kind).validate_python(settings)
        name, cause = unknown[0], f"The settings are: {', '.join(known)}"
    except ValidationError as error:
        name, cause = str(error.errors()[0]["loc"][0]), error.errors()[0]["msg"]
    setting = f"c.{kind.__name__}.{name} in {CONFIG_FILE}"
    raise CourseError(f"{setting} cannot be {settings[name]!r}. {cause}.")
