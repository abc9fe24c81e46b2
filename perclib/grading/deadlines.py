"""The names by which a course's nbgrader_config.py chooses its late policy."""

from perclib.gradebook.deadlines import DailyPenalty, Deadlines

__all__ = ["DailyPenalty", "Deadlines"]
