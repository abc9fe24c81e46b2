"""Keeps the class's results at hand while markers, graders and the formgrader change them."""

from perclib.gradebook.book import Gradebook
from perclib.gradebook.facts import ClassList, Enrolment, Fact, HandMark, RubricVersion
from perclib.gradebook.marks import StudentMarks, by_work
from perclib.gradebook.rules import Rules


class LiveResults:
    """Works out again only the results of those whom a new fact concerns."""

    def __init__(self, gradebook: Gradebook) -> None:
        self._gradebook = gradebook
        self._rules: Rules | None = None
        self._facts: list[Fact] = []
        self._students: dict[str, StudentMarks] = {}
        self.works: dict[str, StudentMarks] = {}  # a group's counts once

    def update(self) -> bool:
        """Returns whether there was anything new."""
        gradebook, known = self._gradebook, len(self._facts)
        facts, new = gradebook.facts, gradebook.facts.all[known:]
        stale: set[str] | None = {fact.student for fact in new}
        if (
            gradebook.rules is not self._rules
            or facts.all[:known] != self._facts  # a backup has been restored
            or any(isinstance(fact, Enrolment | ClassList) for fact in new)
        ):
            stale, self._students = None, {}
        elif not stale:
            return False
        elif any(isinstance(fact, RubricVersion) for fact in new):
            stale |= facts.latest(HandMark).keys()
        self._students |= {each.student: each for each in gradebook.results(stale)}
        self.works = by_work(each for each in self._students.values() if each.attempt)
        self._rules, self._facts = gradebook.rules, list(facts.all)
        return True
