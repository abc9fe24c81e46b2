"""Mark later exercises on their own merits, by substituting model answers to earlier ones."""

import re
from collections.abc import Collection

from perclib.course.regions import flags
from perclib.grading.job import Job
from perclib.grading.running.exercise_run import ExerciseRun, Runs
from perclib.grading.running.notebook_run import NotebookRun
from perclib.grading.running.plan import Plan, PlannedExercise, is_students


def follow_through(
    job: Job,
    plan: Plan,
    failed: Runs,
    to_substitute: Collection[str],
    notebook_run: NotebookRun,
    diagnose: bool,
) -> Runs:
    """Examine again each of `failed` that an earlier one of `to_substitute` may have spoilt.

    No output is kept, and an exercise's own model answer comes only after its examination. An
    instructor's own asserts get no second chance, since they may be tests of what is substituted.
    """
    exercises = plan.exercises_in(job.notebook.cells)
    waiting = {
        exercise.key.name
        for place, exercise in enumerate(exercises)
        for earlier in exercises[:place]
        if exercise.key.name in failed and earlier.key.name in to_substitute
        if may_rely_on(exercise, earlier, job)
    }
    examinations = {}
    substituted: list[PlannedExercise] = []
    with notebook_run:
        for cell in (cell for cell in job.notebook.cells if cell.cell_type == "code"):
            if not waiting:
                break
            exercise = plan.exercise_tested_by(cell)
            if not exercise:
                notebook_run.run(plan.visible(cell))
                # The student's cell may have defined a failed answer anew.
                due = [e for e in substituted if is_students(cell) and not e.key.is_cell]
            else:
                if exercise.key.name in waiting:
                    waiting.remove(exercise.key.name)
                    examinations[exercise.key.name] = examination = ExerciseRun(
                        exercise, notebook_run, substituted
                    )
                    examination.finish(diagnose=diagnose, first=failed[exercise.key.name])
                due = [exercise] if exercise.key.name in to_substitute else []
                substituted += due
            for model in due if waiting else ():
                # A cell's model holds the answers to all the exercises that share it.
                shared = {plan.exercises[name].answer_cell for name in waiting}
                if not (model.key.is_cell and model.answer_cell in shared):
                    notebook_run.substitute(model.model, model.defines)
    return examinations


def replace_with_failing_stub(exercise: PlannedExercise, notebook_run: NotebookRun) -> None:
    """Make an answer that never ends, or ends its kernel, fail at once in the cells below."""
    for name in exercise.defines if exercise.is_code else ():
        owner, _, method = name.rpartition(".")
        stub = f"def {method}(*_, **__): raise RuntimeError('{name} was stopped, as noted above')"
        notebook_run.substitute(f"class {owner}:\n    {stub}" if owner else stub, [name])


def may_rely_on(exercise: PlannedExercise, earlier: PlannedExercise, job: Job) -> bool:
    """Whether this student's answer may use `earlier`. It errs to yes, which costs only time."""
    if not exercise.is_code or earlier.key.name in exercise.key.needs:
        return True
    elsewhere = [
        cell.source
        for cell in job.notebook.cells
        if is_students(cell) and flags(cell).get("grade_id") != earlier.answer_cell
    ]
    words = {word for source in elsewhere for word in re.findall(r"\w+", source)}
    names = {part for name in earlier.defines for part in name.split(".")}
    return exercise.answer_cell == earlier.answer_cell or bool(names & words)
