"""This course's settings, for nbgrader and for perclib alike."""

from perclib.config import configure

c = get_config()  # noqa: F821
configure(c)

# The layout of this folder, which tells a later perclib what to upgrade.
c.Course.format = 3

# Your own settings go below, and win over perclib's. The students' zip is named for the course.
c.CourseDirectory.course_id = "measuring"
