"""Configuration that sends `nbgrader autograde` and the Autograde button through our grader."""

from traitlets.config import Config


def configure(c: Config) -> None:
    """By name, so that loading a course's configuration imports none of the grader.

    Preprocessors would come too late: nbgrader has by then refused a file with a BOM or another
    name. The hook and the exporter are the two settings that reach those steps.
    """
    c.Autograde.pre_convert_hook = "perclib.grading.autograde.expect_notebooks"
    c.Autograde.exporter_class = "perclib.grading.autograde.Grader"
