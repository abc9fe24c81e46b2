"""perclib's own sections of nbgrader_config.py, checked by traitlets."""

from typing import Self

from traitlets import Int, List, TraitError, Unicode
from traitlets.config import Config, Configurable

from perclib.errors import CourseError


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


class CourseSettings(Settings):
    format = Int(0, help="How the course is laid out. A migration writes it.").tag(config=True)


class Audit(Settings):
    strict = List(Unicode(), help="Assignments that must follow the advice.").tag(config=True)
