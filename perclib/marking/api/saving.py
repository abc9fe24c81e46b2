"""Turns what a marker enters into facts: a mark for the answer that they read, and a query."""

from collections.abc import Iterator

from perclib.errors import CourseError
from perclib.gradebook.cell_marks import Rubrics
from perclib.gradebook.facts import Decision, Fact, HandMark, RubricVersion, Run
from perclib.gradebook.marks import Mark, StudentMarks, by_work
from perclib.gradebook.reasons import Reason
from perclib.marking.api.replies import mark_json, member_json
from perclib.marking.api.request import Json, Refusal, Request
from perclib.marking.assignment import WITHDRAWN, Marking
from perclib.marking.groups import MarkedAnswer, queries

LONGEST_TEXT = 10_000  # characters


def save_mark(marking: Marking, save: Request) -> Json:
    """Saves one mark for all the members, or for none if somebody else has changed any.

    It replies whether an answer has `changed` meanwhile, so that the mark is for the old one.
    """
    gradebook, cell, items = marking.gradebook, marking.question(save.question), save.choice.items
    members = {marking.work(member.id).student: member for member in save.members}
    facts: list[Fact] = []
    clashes, changed = [], False
    with gradebook.changing(members):
        rubrics, works = Rubrics(gradebook.facts, cell), by_work(gradebook.results(members))
        if len(rubrics.current.chosen(items)) != len(set(items)):
            raise CourseError("An item that you chose has been taken out of the rubric.")
        if items and rubrics.stored[-1:] != [rubrics.current]:
            facts.append(RubricVersion(cell=cell.path, rubric=rubrics.current, by=save.marker))
        for student, seen in members.items():
            runs = [run for run in gradebook.facts.of(Run, student) if run.work == seen.work]
            if not (runs and (work := works.get(student)) and work.run):
                raise CourseError(WITHDRAWN)
            mark, read = work.cell(cell.path), runs[-1]
            if read.answer_digest(cell.path) != work.run.answer_digest(cell.path):
                facts.append(_hand_mark(read, mark, None, save))
                changed = True
            elif (old := mark.hand) and old.tab == save.tab != "" and old.step >= save.step:
                continue  # sent twice, or overtaken by a later save
            elif old and old.id != seen.version and not old.tab == save.tab != "":
                clashes.append(MarkedAnswer.of(seen.id, work, cell.path))
            else:
                facts += [_hand_mark(work.run, mark, old, save), *_on_query(work, cell.path, save)]
        if not clashes:
            gradebook.add(*facts)
    if clashes:
        theirs = [mark_json(each) | member_json(each) for each in clashes]
        raise Refusal(409, "This mark was changed while you had it open.", theirs=theirs)
    return {"changed": changed}


def _hand_mark(run: Run, mark: Mark, old: HandMark | None, save: Request) -> HandMark:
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
        by=save.marker,
        items=tuple(sorted(set(choice.items))) if choice.typed is None else (),
        typed=choice.typed,
        comment=choice.comment.strip(),
        extra=old.extra if old else None,
        points=doubted.points if doubted else mark.max_score,
        auto=doubted.auto if doubted else mark.auto_score,
        tab=save.tab,
        step=save.step,
    )


def _on_query(work: StudentMarks, path: str, save: Request) -> Iterator[Decision]:
    old, new = queries(work, path), save.choice.query.strip()
    if new != " ".join(reason.text for reason in old):
        for reason in old:
            yield Decision(student=work.student, reason=reason, cleared=True, by=save.marker)
        if new:
            reason = Reason("asked", new, path)
            yield Decision(student=work.student, reason=reason, cleared=False, by=save.marker)
