"""How perclib extends nbgrader. A course's nbgrader_config.py calls `configure`."""

from traitlets.config import Config

from perclib.course import formgrader
from perclib.folder import put_scripts_on_path
from perclib.grading import preprocessors


def configure(c: Config) -> None:
    """Make nbgrader's own commands and its formgrader agree with perclib's."""
    put_scripts_on_path()
    c.CourseDirectory.solution_directory = "solutions"
    # A fresh clone has release/ but no gradebook, which nbgrader would skip and leave empty.
    c.GenerateAssignment.force = True
    preprocessors.configure(c)
    formgrader.configure(c)
