"""Mark later exercises on their own merits, by lending model answers to earlier ones."""

import re
from collections.abc import Collection

from perclib.grading.job import Job
from perclib.grading.running.examination import Examination
from perclib.grading.running.plan import Plan, Question, flags, is_students
from perclib.grading.running.sitting import Sitting


def second_chances(
    job: Job, plan: Plan, failed: Collection[str], to_lend: Collection[str], sitting: Sitting
) -> dict[str, Examination]:
    """Examine again each of `failed` that an earlier one of `to_lend` may have spoilt.

    No output is kept, and an exercise's own model answer comes only after its examination. An
    instructor's own asserts get no second chance, since they may be tests of what is lent.
    """
    questions = [question for cell in job.notebook.cells if (question := plan.question(cell))]
    waiting = {
        question.key.name
        for place, question in enumerate(questions)
        for earlier in questions[:place]
        if question.key.name in failed and earlier.key.name in to_lend
        if _may_rely_on(question, earlier, job)
    }
    examinations = {}
    lent: list[Question] = []
    with sitting:
        for cell in (cell for cell in job.notebook.cells if cell.cell_type == "code"):
            if not waiting:
                break
            question = plan.question(cell)
            if not question:
                sitting.run(cell)
                # The student's cell may have defined a failed answer anew.
                due = lent if is_students(cell) else []
            else:
                if question.key.name in waiting:
                    waiting.remove(question.key.name)
                    examinations[question.key.name] = examination = Examination(question, sitting)
                    examination.finish()
                due = [question] if question.key.name in to_lend else []
                lent += due
            for model in due if waiting else ():
                sitting.lend(model.model, model.defines)
    return examinations


def disarm(question: Question, sitting: Sitting) -> None:
    """Make an answer that never ends, or ends its kernel, fail at once in the cells below."""
    for name in question.defines if question.is_code else ():
        owner, _, method = name.rpartition(".")
        stub = f"def {method}(*_, **__): raise RuntimeError('{name} was stopped, as noted above')"
        sitting.lend(f"class {owner}:\n    {stub}" if owner else stub, [name])


def _may_rely_on(question: Question, earlier: Question, job: Job) -> bool:
    """Errs towards yes, which costs only time."""
    if not question.is_code or earlier.key.name in question.key.needs:
        return True
    elsewhere = [
        cell.source
        for cell in job.notebook.cells
        if is_students(cell) and flags(cell).get("grade_id") != earlier.answer_cell
    ]
    words = {word for source in elsewhere for word in re.findall(r"\w+", source)}
    names = {part for name in earlier.defines for part in name.split(".")}
    return question.answer_cell == earlier.answer_cell or bool(names & words)
