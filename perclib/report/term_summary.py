"""The figures behind the term's page. A share is a mark as a part of full marks."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean, quantiles
from typing import NamedTuple

from perckit.checking.judging.verdict import Verdict
from perclib.gradebook.facts import Delivery, grouped
from perclib.gradebook.marks import by_work
from perclib.gradebook.reasons import OUT_OF_DATE, REVIEWS
from perclib.gradebook.term import Part, Term, Total
from perclib.report.class_summary import ClassSummary

BEHIND = 0.25  # of full marks
MOST_EXERCISES = 6  # by attempts, and as many by hints


class AssignmentSummary:
    """How the class did in one, and what is still to do."""

    def __init__(self, term: Term, name: str) -> None:
        everyone = term.results[name]
        self.name, self.summary = name, ClassSummary(everyone)
        self.works = [work for work in by_work(everyone).values() if work.attempt]
        out_of = self.summary.max_score
        self.shares = {
            work: score / out_of for work, score in self.summary.scores.items() if out_of
        }
        shares = sorted(self.shares.values())
        # The least, the quartiles and the greatest.
        self.spread = shares and [shares[0], *_quartiles(shares), shares[-1]]
        kinds = [{reason.kind for reason in work.held_back} for work in self.works]
        self.to_grade = sum(bool(each & {*OUT_OF_DATE, "not-graded"}) for each in kinds)
        self.to_review = sum(bool(each & {*REVIEWS, "no-mark"}) for each in kinds)
        sent = {s: d.score for s, d in term.facts[name].latest(Delivery).items() if d.arrived}
        final = (each for each in everyone if each.may_go_out())
        self.to_send = sum(sent.get(s.student, "never") not in (s.score, None) for s in final)


class Concern(NamedTuple):
    """A student whom the instructor may want to write to."""

    total: Total
    why: str
    shares: dict[str, float | str]  # by assignment; a word where there is no mark


class LastingMisconception(NamedTuple):
    """A misconception that the class has shown in several assignments."""

    verdict: Verdict  # one that names it
    counts: dict[str, int]  # of students, by assignment
    again: list[Total]  # who had it in more than one


class ExerciseEffort(NamedTuple):
    """What one exercise took, among the notebooks that tell."""

    assignment: str
    exercise: str
    notebooks: int
    attempts: float  # the mean
    hinted: float  # the share that took a hint


class TermSummary:
    def __init__(self, term: Term) -> None:
        self.students = [total for total in term.totals if not total.has_left]
        self.left = len(term.totals) - len(self.students)
        assignments = {name: AssignmentSummary(term, name) for name in term.results}
        self.assignments = [each for each in assignments.values() if each.works]
        self.to_come = [name for name, each in assignments.items() if not each.works]
        self.stopped: list[Concern] = []
        self.behind: list[Concern] = []
        for total in sorted(self.students, key=lambda total: total.total or 0):
            self._look_at(total, assignments)
        self.lasting = sorted(self._lasting(), key=_reach, reverse=True)
        self.commonest = max((n for each in self.lasting for n in each.counts.values()), default=0)
        efforts = [effort for each in self.assignments for effort in _efforts(each)]
        hinted = sorted(efforts, key=lambda each: -each.hinted)[:MOST_EXERCISES]
        efforts.sort(key=lambda each: -each.attempts)
        self.efforts = [
            each
            for place, each in enumerate(efforts)
            if place < MOST_EXERCISES or (each.hinted and each in hinted)
        ]

    def _look_at(self, total: Total, assignments: dict[str, AssignmentSummary]) -> None:
        shares = {
            part.assignment: _share(part, assignments[part.assignment]) for part in total.parts
        }
        due = [(name, s) for name, s in shares.items() if s == "missing" or not isinstance(s, str)]
        leads = [s - assignments[name].spread[2] for name, s in due if not isinstance(s, str)]
        handed_in = [part.assignment for part in total.parts if not part.is_missing]
        since = list(shares).index(handed_in[-1]) + 1 if handed_in else 0
        missed = list(shares.values())[since:].count("missing")
        if missed > 1:
            why = f"Nothing since {handed_in[-1]}" if handed_in else "Has handed in nothing"
            self.stopped.insert(0 if handed_in else len(self.stopped), Concern(total, why, shares))
        elif missed:
            self.behind.append(Concern(total, "Missed the latest", shares))
        elif leads[1:] and max(leads[-2:]) <= -BEHIND:
            self.behind.append(Concern(total, "Far below the class twice running", shares))
        elif leads[2:] and leads[-1] <= min(0, fmean(leads[:-1])) - BEHIND:
            self.behind.append(Concern(total, "A sharp fall", shares))

    def _lasting(self) -> Iterator[LastingMisconception]:
        who: dict[str | None, dict[str, list[Total]]] = defaultdict(dict)
        verdicts: dict[str | None, Verdict] = {}
        by_id = {p.marks.student: total for total in self.students for p in total.parts if p.marks}
        for assignment in self.assignments:  # also those that are no part of a total
            still_here = (each for each in assignment.summary.everyone if each.student in by_id)
            authors = grouped((each.work, by_id[each.student]) for each in still_here)
            for misconception in assignment.summary.misconceptions:
                verdict = misconception.groups[0].verdict
                verdicts[verdict.mistake] = verdict
                works = sorted(misconception.students)
                who[verdict.mistake][assignment.name] = [t for w in works for t in authors[w]]
        for mistake, lessons in who.items():
            if len(lessons) > 1:
                times = Counter(total.student for totals in lessons.values() for total in totals)
                again = [total for total in self.students if times[total.student] > 1]
                counts = {name: len(totals) for name, totals in lessons.items()}
                yield LastingMisconception(verdicts[mistake], counts, again)


def _quartiles(shares: list[float]) -> list[float]:
    return quantiles(shares, n=4, method="inclusive") if shares[1:] else shares * 3


def _share(part: Part, assignment: AssignmentSummary) -> float | str:
    if part.state == "excused":
        return "excused"
    if part.marks and not part.is_missing:
        return assignment.shares.get(part.marks.work, "no mark yet")
    if not part.why_zero:
        return ""
    return "missing" if part.marks else "not enrolled"


def _reach(lasting: LastingMisconception) -> tuple[int, int]:
    return len(lasting.again), sum(lasting.counts.values())


def _efforts(assignment: AssignmentSummary) -> Iterator[ExerciseEffort]:
    runs = [work.run for work in assignment.works if work.run]
    for name in dict.fromkeys(item.mark.name for item in assignment.summary.items):
        if counts := [run.effort[name] for run in runs if any(run.effort.get(name, ()))]:
            attempts, hints = zip(*counts, strict=True)
            yield ExerciseEffort(
                assignment.name, name, len(counts), fmean(attempts), fmean(map(bool, hints))
            )
