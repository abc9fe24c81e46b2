"""All that a student installs: data, plots, widgets, checks and hints. It holds no answers."""

from perckit.checking.tutor import check, hint, solved

__all__ = ["check", "hint", "solved"]
