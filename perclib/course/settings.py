"""perclib's own sections of nbgrader_config.py, checked by traitlets or by pydantic."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, Self, TypeVar

from traitlets import Int, List, TraitError, Unicode
from traitlets.config import Config, Configurable

from perclib.errors import CourseError

Section = TypeVar("Section")


class Settings(Configurable):
    """One section. A subclass is named for it, with or without "Settings" at the end."""

    @classmethod
    def of(cls, config: Config) -> Self:
        section, known = cls.__name__.removesuffix("Settings"), cls.class_trait_names(config=True)
        for name in config[section].keys() - set(known):
            raise CourseError(f"There is no setting c.{section}.{name}, only {', '.join(known)}.")
        try:
            return cls(config=Config({cls.__name__: config[section]}))
        except TraitError as error:
            raise CourseError(f"c.{section} in nbgrader_config.py: {error}") from error


def validated(kind: type[Section], settings: Mapping[str, Any]) -> Section:
    """Checks a section that is a dataclass, as those are that travel to Dask's workers."""
    from pydantic import TypeAdapter, ValidationError

    known = [each.name for each in fields(kind) if not is_dataclass(each.default)]  # type: ignore[arg-type]
    try:
        # A misspelt setting must not pass for a safeguard that is on.
        if not (unknown := sorted(settings.keys() - known)):
            return TypeAdapter(kind).validate_python(dict(settings))
        name, cause = unknown[0], f"The settings are: {', '.join(known)}"
    except ValidationError as error:
        name, cause = str(error.errors()[0]["loc"][0]), error.errors()[0]["msg"]
    setting = f"c.{kind.__name__}.{name} in nbgrader_config.py"
    raise CourseError(f"{setting} cannot be {settings[name]!r}. {cause}.")


class CourseSettings(Settings):
    format = Int(0, help="How the course is laid out. A migration writes it.").tag(config=True)


class Audit(Settings):
    strict = List(Unicode(), help="Assignments that must follow the advice.").tag(config=True)
