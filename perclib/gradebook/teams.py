"""Whose folder in submitted/ holds the work that counts for each member of a group."""

from collections.abc import Collection
from dataclasses import dataclass
from math import inf

from perclib.gradebook.attempts import handed_in, in_order
from perclib.gradebook.facts import Attempt, Facts, Run


@dataclass(frozen=True)
class Team:
    name: str
    members: list[str]
    ids: list[str]  # the members', and the group's own
    versions: list[str]  # a folder for each different piece of work that may be the group's

    @property
    def work(self) -> str | None:
        """The folder whose work counts. Between different versions there is no guessing."""
        return self.versions[0] if len(self.versions) == 1 else None


def teams(facts: Facts, only: Collection[str] | None = None) -> list[Team]:
    """All teams, or `only` these students'. Work under the group's name beats its members'."""
    enrolled, found = facts.enrolled, []
    names = facts.groups if only is None else {enrolled[s].group for s in only if s in enrolled}
    for name in sorted(filter(None, names)):
        entries = facts.groups[name]
        ids = sorted(entry.student for entry in entries)
        if members := sorted(entry.student for entry in entries if not entry.is_group):
            own = [entry.student for entry in entries if entry.is_group]
            stand_ins = [] if facts.class_list.lms_groups else members
            versions = _versions(facts, own) or _versions(facts, stand_ins)
            found.append(Team(name, members, ids, versions))
    return found


def covered_by_a_team(facts: Facts) -> set[str]:
    """The members whose own folder, if they have one, needs no grading: their group's counts."""
    return {each for team in teams(facts) if team.work for each in team.ids if each != team.work}


def _versions(facts: Facts, students: list[str]) -> list[str]:
    """A folder for each different piece of work. Of equal copies, the first graded stands."""

    def first_graded(student: str) -> float:
        return min((run.id for run in facts.of(Run, student)), default=inf)

    first: dict[str, str] = {}
    for student in sorted(students, key=first_graded):
        for attempt in handed_in(in_order(facts.of(Attempt, student)))[-1:]:
            first.setdefault(attempt.digest, student)
    return sorted(first.values())
