"""Each student's feedback, the class report, and what the formgrader shows the marker."""

from perclib.course.report.write import report

__all__ = ["report"]
