"""What share of its marks a wrong answer keeps, and why."""

from dataclasses import dataclass
from typing import Self

from traitlets.config import Config

from perckit.checking.judge import Verdict
from perclib.course.folder import CONFIG_FILE
from perclib.errors import CourseError


@dataclass(frozen=True)
class PartialCredit:
    """The settings `c.PartialCredit`."""

    enabled: bool = True
    one_edit: float = 0.5  # the share of an answer that one small change would put right

    @classmethod
    def of(cls, config: Config) -> Self:
        settings = dict(config.get("PartialCredit", {}))
        for name, value in settings.items():
            is_share = type(value) in (int, float) and 0 <= value < 1
            if not {"enabled": isinstance(value, bool), "one_edit": is_share}.get(name):
                raise CourseError(
                    f"c.PartialCredit.{name} in {CONFIG_FILE} cannot be {value!r}. The settings "
                    "are enabled (True or False) and one_edit (a share, from 0 to less than 1)."
                )
        return cls(**settings)

    def award(self, verdict: Verdict, points: float) -> tuple[float, str]:
        """The score, and for the student the reason, where it is not simply all or nothing."""
        if not self.enabled or verdict.status != "wrong" or not points:
            return points * (verdict.status == "right"), ""
        if verdict.share is not None:
            share, reason = verdict.share, "the share that the course gives for this mistake"
        elif verdict.one_edit:
            share, reason = self.one_edit, "since one small change would make it right"
        else:
            share, reason = 0.0, "since no one small change was found that would make it right"
        score = round(share * points, 2)
        # Rounding must not carry a wrong answer up to full marks.
        score = score if score < points else share * points
        return (
            score,
            f"This answer earns {f'{share:.0%}' if share else 'none'} of the marks, {reason}.",
        )
