"""The one function from facts to marks. It reads no file and writes nothing.

`grade`, the marking page, feedback, the report, `history`, `export` and `publish` all show what it
returns, and nbgrader's tables are written from it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from perclib.gradebook import reasons as why
from perclib.gradebook.attempts import handed_in, in_order, is_taken_back, timed
from perclib.gradebook.cell_marks import Rubrics, cell_mark
from perclib.gradebook.facts import FOLDER, Attempt, Enrolment, Facts
from perclib.gradebook.lateness import due_date, lateness
from perclib.gradebook.marks import Lateness, Mark, Status, StudentMarks, total
from perclib.gradebook.reasons import Reason
from perclib.gradebook.rules import Rules
from perclib.gradebook.teams import Team, teams
from perclib.gradebook.work import WorkFacts
from perclib.students.identity import could_be, spellings


def results(facts: Facts, rules: Rules, only: Collection[str] | None = None) -> list[StudentMarks]:
    """The marks of the class by id, or `only` of these students or groups and their teammates.

    A group stands in the list itself only while its members are unknown.
    """
    return Results(facts, rules).of(only)


class Results:
    """`results` in two steps, for a caller that asks about the same facts many times."""

    def __init__(self, facts: Facts, rules: Rules) -> None:
        self.facts, self.rules = facts, rules
        self._rubrics = [Rubrics(facts, cell) for cell in rules.cells]
        self._has_roster = facts.class_list.has_roster
        self._alone: dict[str, StudentMarks] = {}  # those worked out so far, who are in no team

    def of(self, only: Collection[str] | None = None) -> list[StudentMarks]:
        in_teams, others = teams(self.facts, only), () if self._has_roster else self.rules.others
        lists = self.facts.enrolled, self.facts.students(Attempt), others
        alone = {s for each in lists for s in (each if only is None else only) if s in each}
        unlisted = (s for s in alone if s not in self.facts.enrolled and s not in others)
        alone -= {s for s in unlisted if is_taken_back(in_order(self.facts.of(Attempt, s)))}
        alone -= {each for team in in_teams for each in team.ids}
        found = [member for team in in_teams for member in self._of_team(team)]
        self._alone |= {s: self._of_work(s) for s in alone if s not in self._alone}
        found += (self._alone[student] for student in alone)
        return sorted((_adjusted(m, self.rules) for m in found), key=lambda each: each.student)

    def _entry(self, student: str) -> Enrolment:
        known = self.facts.enrolled.get(student) or self.rules.others.get(student)
        return known or Enrolment(ids={"id": student}, student=student)

    def _of_team(self, team: Team) -> Iterator[StudentMarks]:
        if not team.work:
            said = [why.SEVERAL_VERSIONS] if team.versions else []
            for own_name in sorted({*team.ids} - {*team.members}):  # as of a draft or a withdrawal
                said += self._of_work(own_name).reasons
            for marks in map(self._of_work, team.members):
                status = "needs-review" if team.versions else marks.status
                yield replace(marks, group=team.name, status=status, reasons=marks.reasons + said)
            return
        # The group's own marks take the slip days that all have left. Each member spends their own.
        shared = self._of_work(team.work, team.ids, team.members)
        own = dict.fromkeys(team.members, shared)
        if shared.lateness.seconds:
            own = {member: self._of_work(team.work, team.ids, [member]) for member in own}
        note = [why.OWN_DAYS] * any(marks.score != shared.score for marks in own.values())
        reasons = shared.reasons + note
        shared = replace(shared, name=team.name, ids={}, group=team.name, reasons=reasons)
        for member, marks in own.items():
            entry = self._entry(member)
            marks = replace(marks, student=member, name=entry.name, ids=entry.ids)
            yield replace(marks, group=team.name, shared=shared, reasons=marks.reasons + note)

    def _of_work(
        self, student: str, team: Sequence[str] = (), spenders: Sequence[str] = ()
    ) -> StudentMarks:
        """The marks of what lies in this student's or group's own folder."""
        entry, rules = self._entry(student), self.rules
        work = WorkFacts(self.facts, student, team)
        blank = StudentMarks(student, entry.name, "missing", None, None, rules.max_score, entry.ids)
        if not work.handed_in:
            due = Lateness(due=due_date(entry, rules))
            return replace(blank, reasons=[*self._on_no_work(entry, work)], lateness=due)

        run, cells = work.run, []
        if run:
            pairs = zip(rules.cells, self._rubrics, strict=True)
            cells = [cell_mark(cell, rubrics, work, rules.never_lower) for cell, rubrics in pairs]
        is_unreadable = bool(work.runs and not work.runs[-1].notebooks)
        has_score = bool(run and (run.notebooks or any(c.by_hand is not None for c in cells)))
        authors, copies = [*map(self._entry, work.authors)], self._copies(work, entry)
        scores = _by_notebook(cells) if has_score else None
        late, on_time = lateness(student, copies, authors, scores, rules, spenders or [student])
        found = [
            *_on_grading(work, rules),
            *(reason for cell in cells for reason in cell.reviews),
            *_on_attempts(work),
            *_on_authors(authors, work),
            *on_time,
            *([] if team and entry.is_group else self._on_matching(entry)),
            *[why.FLAGGED] * (student in rules.nbgrader.flagged),
            *[why.UNMARKED] * any(cell.written and cell.score is None for cell in cells),
            *[why.NO_MARK] * (is_unreadable and not has_score),
        ]
        reasons = [*_as_decided(found, work)]
        in_doubt = any(r.kind not in why.NOTES and r != why.UNMARKED for r in reasons)
        status: Status = "needs-review" if in_doubt else "graded"
        earned = [*(cell.score for cell in cells), *(-each for each in late.penalties.values())]
        return replace(
            blank,
            status="unreadable" if is_unreadable and _is_current(work) else status,
            auto_score=total(c.auto_score for c in cells) if run and not is_unreadable else None,
            score=total(earned) if has_score else None,
            cells=cells,
            reasons=reasons,
            cleared=[each for each in work.decisions.values() if each.cleared],
            lateness=late,
            attempt=work.handed_in[-1],
            run=run,
        )

    def _copies(self, work: WorkFacts, entry: Enrolment) -> list[list[Attempt]]:
        """For each author who handed in the work that is marked, their attempts up to that one."""
        digest = work.run.work if work.run else work.handed_in[-1].digest
        authors = [work.student] if entry.is_group and timed(work.handed_in) else work.authors
        by_author = [handed_in(in_order(self.facts.of(Attempt, author))) for author in authors]
        found = []
        for attempts in by_author:
            if places := [i for i, attempt in enumerate(attempts) if attempt.digest == digest]:
                found.append(attempts[: places[-1] + 1])
        if any(map(timed, found)):
            return found
        # Work with no time, as under a group's name, keeps the lateness of its members' last.
        others = (timed(each) for each in by_author if each != work.handed_in)
        earlier = sorted(filter(None, others), key=lambda attempt: attempt.time or "")
        return [[*earlier, *copy] for copy in found or [work.handed_in]]

    def _on_no_work(self, entry: Enrolment, work: WorkFacts) -> Iterator[Reason]:
        if attempts := [each for each in work.attempts if not each.taken_back]:
            yield why.DRAFT if attempts[-1].state == "draft" else why.WITHDRAWN
        elif any(
            could_be(entry, self._unclaimed[s]) for s in spellings(entry) if s in self._unclaimed
        ):
            yield why.NAMESAKES
        is_in_doubt = entry.formerly or entry.membership in self._moved_with_work
        if is_in_doubt and entry.student not in self.rules.adjustments | self.rules.excused:
            yield why.LEFT_WITHOUT_WORK

    @cached_property
    def _moved_with_work(self) -> set[str]:
        """What earlier rosters said of those who handed in, and have since been moved."""
        moved = (entry for entry in self.facts.enrolled.values() if entry.formerly)
        return {entry.formerly for entry in moved if self.facts.of(Attempt, entry.student)}

    @cached_property
    def _unclaimed(self) -> dict[str, Enrolment]:
        strangers = (e for e in self.facts.enrolled.values() if not e.enrolled and e.senders)
        return {spelling: entry for entry in strangers for spelling in spellings(entry)}

    def _on_matching(self, entry: Enrolment) -> Iterator[Reason]:
        if entry.by_name and entry.enrolled:
            yield Reason("matching", "Matched to the roster by name alone.")
        if entry.is_group:
            yield Reason("matching", "A group's work, but no roster has named its members.")
        elif self._has_roster and not entry.enrolled:
            yield Reason("matching", "Not matched to anyone on the roster.")


def _is_current(work: WorkFacts) -> bool:
    return work.runs[-1].work == work.handed_in[-1].digest


def _on_grading(work: WorkFacts, rules: Rules) -> Iterator[Reason]:
    if not work.handed_in[-1].digest:
        yield why.NOT_COLLECTED
    elif not work.run:
        yield why.NOT_GRADED
    elif not _is_current(work):
        yield why.NEW_WORK
    elif work.runs[-1].tests != rules.tests:
        yield why.NEW_TESTS
    for run in work.runs[-1:]:
        yield from (Reason("grader", text, about=run.work) for text in run.review)
        yield from (Reason("repair", text) for text in run.notes)
    if work.earlier_run:
        yield work.on_earlier_work


def _on_attempts(work: WorkFacts) -> Iterator[Reason]:
    if (count := sum(attempt.source != FOLDER for attempt in work.handed_in)) > 1:
        yield Reason("attempts", f"The latest of {count} attempts counts.")
    if work.attempts[-1].state == "draft":
        yield why.DRAFT
    latest = work.handed_in[-1]
    # A file that was left out may have held an answer.
    yield from (Reason("collect", text, about=latest.digest) for text in latest.notes)


def _on_authors(authors: list[Enrolment], work: WorkFacts) -> Iterator[Reason]:
    if stray := next((a for a in work.handed_in[-1:] if a.by_name), None):
        text = "Only a name ties this file to the student. Confirm it, or name it after their id."
        yield Reason("whose", text, about=stray.digest)
    for entry in (entry for entry in authors if entry.formerly):
        text = f"An earlier roster had {entry.student} as {entry.formerly}. Confirm whose this is."
        yield Reason("whose", text, about=f"{entry.name} {entry.group}")


def _as_decided(found: list[Reason], work: WorkFacts) -> Iterator[Reason]:
    """Add the reviews that people have raised, and leave out those that they have cleared."""
    for reason, decision in work.decisions.items():
        marked_since = any(mark.id > decision.id for mark in work.entered(reason.cell))
        if (
            reason not in found
            and not decision.cleared
            and (reason.kind == "asked" or not marked_since)
        ):
            yield reason
    for reason in dict.fromkeys(found):
        if not work.is_cleared(reason):
            yield reason
        elif reason.kind in why.FOR_THE_STUDENT:
            yield Reason("repair", reason.text)


def _by_notebook(cells: list[Mark]) -> dict[str, float]:
    scores: dict[str, float] = defaultdict(float)
    for cell in cells:
        scores[cell.notebook] += cell.score or 0.0
    return scores


def _adjusted(marks: StudentMarks, rules: Rules) -> StudentMarks:
    if marks.student in rules.excused:
        marks = replace(marks, reasons=[*marks.reasons, why.EXCUSED])
    points = sum(rules.adjustments.get(marks.student, []))
    if marks.score is None or not points:
        return marks
    points = max(points, -marks.score)
    return replace(marks, score=total([marks.score, points]), adjustment=points)
