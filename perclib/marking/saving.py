"""Turns what a marker enters into facts: a mark for the answer that they read, or a rubric."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from perclib.errors import CourseError
from perclib.gradebook.book import Gradebook
from perclib.gradebook.cell_marks import Rubrics
from perclib.gradebook.cells import GradedCell
from perclib.gradebook.facts import Decision, Fact, HandMark, RubricVersion, Run
from perclib.gradebook.marks import Mark, StudentMarks, by_work
from perclib.gradebook.reasons import Reason
from perclib.gradebook.rubrics import Rubric

LONGEST_TEXT = 10_000  # characters


@dataclass(frozen=True)
class Choice:
    """What a marker enters for an answer."""

    items: tuple[int, ...] = ()
    typed: float | None = None  # wins over the items
    comment: str = ""
    query: str = ""  # a question for the instructor, which is kept as a review
    again: bool = False  # the answer, its points or its rubric changed, and nobody has looked yet

    @classmethod
    def of(cls, work: StudentMarks, mark: Mark) -> Self:
        query = " ".join(reason.text for reason in _queries(work, mark.path))
        again = any(reason in work.reasons for reason in mark.reviews)
        if not (hand := mark.hand):
            return cls(query=query, again=again)
        if hand.typed is None and all(reason.kind != "rubric" for reason in mark.reviews):
            return cls(hand.items, None, hand.comment, query, again)
        return cls((), mark.by_hand, hand.comment, query, again)


class Seen(NamedTuple):
    """What a marker had before them."""

    work: str  # as in `Run.work`
    version: int  # the id of its HandMark, or 0


class Save(NamedTuple):
    """One request to save. A tab numbers them, so that none clashes with its own last."""

    choice: Choice
    by: str
    tab: str
    step: int


class Saved(NamedTuple):
    clashes: list[str]  # whose marks somebody else has changed; if any, nothing is saved
    changed: bool  # an answer was handed in again meanwhile, and the mark is for the old one


def save_mark(
    gradebook: Gradebook, cell: GradedCell, seen: Mapping[str, Seen], save: Save
) -> Saved:
    """Saves one mark for all the students in `seen`, or for none."""
    with gradebook.changing(seen):
        rubrics, works = Rubrics(gradebook.facts, cell), by_work(gradebook.results(seen))
        if len(rubrics.current.chosen(save.choice.items)) != len(set(save.choice.items)):
            raise CourseError("An item that you chose has been taken out of the rubric.")
        facts: list[Fact] = []
        clashes, changed = [], False
        for student, (digest, version) in seen.items():
            runs = [run for run in gradebook.facts.of(Run, student) if run.work == digest]
            if not (runs and (work := works.get(student)) and work.run):
                raise CourseError("This submission has been withdrawn, or no longer counts.")
            mark, read = work.cell(cell.path), runs[-1]
            if read.answer_digest(cell.path) != work.run.answer_digest(cell.path):
                facts.append(_hand_mark(read, mark, None, save))
                changed = True
            elif (old := mark.hand) and old.tab == save.tab != "" and old.step >= save.step:
                continue  # sent twice, or overtaken by a later save
            elif old and old.id != version and not old.tab == save.tab != "":
                clashes.append(student)
            else:
                facts += [_hand_mark(work.run, mark, old, save), *_on_query(work, cell.path, save)]
        if not clashes:
            if save.choice.items and rubrics.stored[-1:] != [rubrics.current]:
                facts.insert(0, RubricVersion(cell=cell.path, rubric=rubrics.current, by=save.by))
            gradebook.add(*facts)
    return Saved(clashes, changed)


def change_rubric(
    gradebook: Gradebook, cell: GradedCell, change: Callable[[Rubric], Rubric], by: str
) -> None:
    with gradebook.changing(_with_items(gradebook, cell)):
        old = Rubrics(gradebook.facts, cell).current
        new = change(old)
        if gone := {item.id for item in old.items} - {item.id for item in new.items}:
            works = by_work(gradebook.results(_with_items(gradebook, cell))).values()
            marks = (mark for work in works for mark in work.cells if mark.path == cell.path)
            if used := sum(item.id in gone for mark in marks for item in mark.applied):
                raise CourseError(f"This item cannot go while marks use it (now: {used}).")
        gradebook.add(RubricVersion(cell=cell.path, rubric=new, by=by))


def follow_rubrics(gradebook: Gradebook) -> None:
    """Note each rubric that source/ has changed, so that the formgrader's marks follow too."""
    for cell in gradebook.rules.cells:
        rubrics = Rubrics(gradebook.facts, cell)
        if rubrics.stored[-1:] not in ([], [rubrics.current]):
            change_rubric(gradebook, cell, lambda rubric: rubric, "source/")


def _with_items(gradebook: Gradebook, cell: GradedCell) -> set[str]:
    marks = gradebook.facts.of(HandMark, *gradebook.facts.students(HandMark))
    return {mark.student for mark in marks if mark.cell == cell.path and mark.items}


def _hand_mark(run: Run, mark: Mark, old: HandMark | None, save: Save) -> HandMark:
    choice = save.choice
    # The formgrader takes any number, and what it has stored may stay.
    is_kept = old is not None and choice.typed == old.typed
    if not (is_kept or 0 <= (choice.typed or 0) <= mark.max_score):
        raise CourseError(f"A mark must be a number from 0 to {mark.max_score:g}.")
    if max(len(choice.comment), len(choice.query)) > LONGEST_TEXT:
        raise CourseError(f"A comment can have {LONGEST_TEXT:,} characters at most.")
    # A comment alone does not confirm a mark that is in doubt.
    doubted = old if is_kept and choice.again else None
    return HandMark(
        student=run.student,
        cell=mark.path,
        work=run.work,
        answer=run.answer_digest(mark.path),
        by=save.by,
        items=tuple(sorted(set(choice.items))) if choice.typed is None else (),
        typed=choice.typed,
        comment=choice.comment.strip(),
        extra=old.extra if old else None,
        points=doubted.points if doubted else mark.max_score,
        auto=doubted.auto if doubted else mark.auto_score,
        tab=save.tab,
        step=save.step,
    )


def _on_query(work: StudentMarks, path: str, save: Save) -> Iterator[Decision]:
    old, new = _queries(work, path), save.choice.query.strip()
    if new != " ".join(reason.text for reason in old):
        for reason in old:
            yield Decision(student=work.student, reason=reason, cleared=True, by=save.by)
        if new:
            reason = Reason("asked", new, path)
            yield Decision(student=work.student, reason=reason, cleared=False, by=save.by)


def _queries(work: StudentMarks, path: str) -> list[Reason]:
    return [reason for reason in work.reasons if (reason.kind, reason.cell) == ("asked", path)]
