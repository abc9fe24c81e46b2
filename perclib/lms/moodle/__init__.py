"""Moodle: its download, its grading worksheet and its zip of feedback files."""

from perclib.lms.moodle.folders import NAME, feedback, uploads
from perclib.lms.moodle.worksheet import TEMPLATE_MENU, roster, sheet

__all__ = ["NAME", "TEMPLATE_MENU", "feedback", "roster", "sheet", "uploads"]
