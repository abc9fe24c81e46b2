"""Keeps the class's results at hand while markers, graders and the formgrader change them."""

from perclib.gradebook.book import Gradebook
from perclib.gradebook.facts import Attempt, ClassList, Enrolment, Entry, HandMark, RubricVersion
from perclib.gradebook.marks import StudentMarks, by_work

BATCH = 100  # students


class LiveResults:
    """Works out again only the results of those whom a new fact concerns.

    A large class comes in batches at first, so that marking can start at once.
    """

    def __init__(self, gradebook: Gradebook) -> None:
        self._gradebook, self._rules = gradebook, gradebook.rules
        self._entries: list[Entry] = list(gradebook.facts.entries)
        self._students: dict[str, StudentMarks] = {}
        self.to_come = list(gradebook.facts.students(Attempt))
        self.works: dict[str, StudentMarks] = {}  # a group's counts once

    def update(self, more: int = 0) -> bool:
        """With so many `more` of those to come. Returns whether there was anything new."""
        gradebook, known = self._gradebook, len(self._entries)
        facts, new = gradebook.facts, gradebook.facts.entries[known:]
        stale, self.to_come = {*self.to_come[:more]}, self.to_come[more:]
        stale.update(entry.student for entry in new)
        if any(entry.kind is RubricVersion for entry in new):
            stale |= facts.students(HandMark)
        if (
            gradebook.rules is not self._rules
            or facts.entries[:known] != self._entries  # a backup has been restored
            or any(entry.kind in (Enrolment, ClassList) for entry in new)
        ):
            stale, self._students, self.to_come = set(facts.students(Attempt)), {}, []
        elif not stale:
            return False
        self._students |= {each.student: each for each in gradebook.results(stale)}
        self.works = by_work(each for each in self._students.values() if each.attempt)
        self._rules, self._entries = gradebook.rules, list(facts.entries)
        return True
