"""This course's settings, for nbgrader and for perclib alike."""

from perclib.config import configure

c = get_config()  # noqa: F821
configure(c)

# Your own settings go below, and win over perclib's. The students' zip is named for the course.
c.CourseDirectory.course_id = "clustering"

# Known mistakes, and answers that are one edit from right, keep a share of their marks.
c.PartialCredit.enabled = True
