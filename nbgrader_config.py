"""This course's settings, for nbgrader and for perclib alike."""

from perclib.config import configure

c = get_config()  # noqa: F821
configure(c)

# The layout of this folder, which tells a later perclib what to upgrade.
c.Course.format = 3

# Your own settings go below, and win over perclib's.
c.CourseDirectory.course_id = "perceptron"

# How generous partial credit is: an answer that is one edit from right earns this share of its
# marks, and one that has less of a right answer earns less.
c.PartialCredit.one_edit = 0.75

# Here the audit requires three right styles, known mistakes and hints. Elsewhere it advises them.
c.Audit.strict = [
    "01-perceptron",
    "02-pytorch",
    "03-minibatch",
    "04-convergence",
    "05-beyond-the-line",
]

# A due date, one student's extension, and a late policy. Changes count at once, with no regrading.
# c.Deadlines.timezone = "Europe/Berlin"
# c.Deadlines.due = {"01-perceptron": "2027-03-05 17:00"}
# c.Deadlines.extensions = {"01-perceptron": {"s1234567": "2027-03-08 17:00"}}
# c.AssignLatePenalties.plugin_class = "perclib.grading.deadlines.DailyPenalty"
# c.DailyPenalty.share = 0.1
