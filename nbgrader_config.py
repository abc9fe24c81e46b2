"""This course's settings, for nbgrader and for perclib alike."""

from perclib.config import configure

c = get_config()  # noqa: F821
configure(c)

# Your own settings go below, and win over perclib's.
c.CourseDirectory.course_id = "perceptron"
