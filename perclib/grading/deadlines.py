"""Late policies: what a given lateness costs. A new one goes here, beside `DailyPenalty`.

Each is an nbgrader plugin, which a course names in c.AssignLatePenalties.plugin_class.
"""

import math

from nbgrader.plugins import LateSubmissionPlugin
from traitlets import Float

from perclib.gradebook.lateness import DAY


class DailyPenalty(LateSubmissionPlugin):
    """A late policy: lose a share of the marks earned for each day, or part of one."""

    share = Float(0.1, min=0, max=1, help="What each day costs.").tag(config=True)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float:
        return score * min(1.0, self.share * math.ceil(total_seconds_late / DAY))
