"""Where a class stands after grading."""

from dataclasses import dataclass

from perclib.terminal import say, show_table


@dataclass(frozen=True)
class Tally:
    assignment: str
    reviews: list[list[str]]  # a student, their status, and why
    statuses: dict[str, int]
    waiting: int  # written answers with no mark

    def show(self, up_to_date: int) -> None:
        if self.reviews:
            show_table(("student", "status", "why"), self.reviews)
        graded, review, unreadable = (
            self.statuses.get(status, 0) for status in ("graded", "needs-review", "unreadable")
        )
        say(
            f"{self.assignment}: {graded} graded, {review} needing review, {unreadable} unreadable."
            + (f" {up_to_date} already up to date." if up_to_date else "")
        )
        if self.waiting:
            command = f"perclib mark {self.assignment}"
            say(f"Answers that wait for a marker: {self.waiting}. Run `{command}`.")
