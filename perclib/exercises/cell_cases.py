"""Writes the cases that an author need not: other data for a cell, a quiz's and a plot's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from textwrap import indent

from perckit.checking.expectations.key import cell_name
from perckit.checking.expectations.rules import Rule
from perckit.checking.kinds import kind_of
from perckit.checking.reading.statements import Statement, statements
from perckit.checking.rerun.answer_cell import AnswerCell, Scope
from perckit.checking.rerun.other_data import rows_in
from perckit.checking.results.compare import agree
from perckit.checking.results.values import parts
from perckit.checking.running.observe import Observation, silence
from perclib.errors import CourseError
from perclib.exercises.definition import DECIMALS_OF_A_VALUE, Case, Exercise
from perclib.exercises.key_cases import Run

SEEDS = (1, 2, 3)  # the last is hidden
OWN_DATA = "The notebook's own data"
LOADS = re.compile(r"\b(read_\w+|load\w*|genfromtxt|fetch_\w+)\(")


def with_cases(exercise: Exercise, model: Scope, run: Run) -> Exercise:
    """The exercise with its cases as they are run. `run` tries the answer in `model`."""
    if exercise.quiz:
        return _quiz(exercise)
    if exercise.is_cell and not exercise.cases:
        return _on_other_data(exercise, model[cell_name(exercise.name)], run)
    if not exercise.cases:
        if exercise.decimals is None:
            raise CourseError(f"{exercise.name}: an answer that is called needs `cases` to try.")
        return replace(exercise, cases=[Case("Your answer", ", ".join(exercise.defined))])
    if not exercise.is_cell and not exercise.plot:
        return exercise
    completed = partial(_calling_cell, exercise) if exercise.is_cell else _drawing
    cases, hidden = map(completed, exercise.cases), map(completed, exercise.hidden)
    return replace(exercise, cases=[*cases], hidden=[*hidden])


def _on_other_data(exercise: Exercise, cell: AnswerCell, run: Run) -> Exercise:
    rule = exercise.right_if
    # A rule may look at any part of the result, so it must be whole.
    name, method = cell_name(exercise.name), "on_data_in_full" if rule else "on_data"
    call = f"{name}.{method}"
    own = Case(OWN_DATA, f"{call}()")
    alone = own if cell.is_typed_in else Case(OWN_DATA, f"{name}.worked_out().{method}()")
    (seen,) = run([own.code])
    if "value" not in seen or (rule and rule.kind == "bounds"):
        return replace(exercise, cases=[alone])
    kinds = {kind_of(part) for part in parts(seen["value"])}
    best: list[Case] = []
    most = 0
    for cases in _candidates(call, cell, exercise, numbers="formula" not in kinds):
        tried = run([case.code for case in cases])
        if all("value" in each for each in tried):
            moved = min(_moved(each, seen, exercise) for each in tried[:-1])
            best, most = (cases, moved) if moved > most else (best, most)
        if most >= len(exercise.defined) and best:
            break
    if best:
        return replace(exercise, cases=best[:-1], hidden=[best[-1], own])
    # Here the result is the answer itself. The value of a plot or a formula does not spell it out.
    decimals = None if kinds & {"plot", "formula"} else DECIMALS_OF_A_VALUE
    return replace(exercise, cases=[alone], decimals=decimals)


def _quiz(exercise: Exercise) -> Exercise:
    """With a public case that asks for an answer, and a hidden one that asks for the right one."""
    choices = [] if exercise.quiz is True else list(exercise.quiz or ())
    code = ", ".join(exercise.defined)
    given = Case("An answer is given", code, Rule("given", measure=repr(choices)))
    is_list = bool(choices) and len(exercise.defined) == 1
    right = Case("It is right", code, exercise.right_if or Rule("choices" if is_list else "choice"))
    return replace(exercise, cases=[given], hidden=[right], decimals=None)


def _drawing(case: Case) -> Case:
    code = f"with plots.drawing() as drawn:\n{indent(case.call, '    ')}\ndrawn"
    return Case(case.about, code, case.right_if, **case.inputs)


def _calling_cell(exercise: Exercise, case: Case) -> Case:
    call = f"{cell_name(exercise.name)}({', '.join(f'{name}={name}' for name in case.inputs)})"
    targets = ", ".join(exercise.defined)
    code = call if exercise.plot or case.call == targets else f"{targets} = {call}\n{case.call}"
    return Case(case.about, code, case.right_if, **case.inputs)


def _candidates(
    call: str, cell: AnswerCell, exercise: Exercise, numbers: bool
) -> Iterator[list[Case]]:
    """Ways to vary the data: the longest first, and the gentler way first."""
    sources = _sources(cell, exercise)
    for length in sorted({*sources.values()} - ({0} if not numbers else set()), reverse=True):
        names = [name for name in sources if sources[name] == length]
        listed, given = ", ".join(f"`{name}`" for name in names), ", ".join(map(repr, names))
        yield [Case(f"With other values in {listed}", f"{call}({s}, {given})") for s in SEEDS]
        if length:
            about = f"With the rows of {listed} drawn anew"
            yield [Case(about, f"{call}({seed}, {given}, resample=True)") for seed in SEEDS]


def _sources(cell: AnswerCell, exercise: Exercise) -> dict[str, int]:
    """The data that is loaded or made above the cell, from no other data, with its rows."""
    answered = {s.meaning for source in exercise.answers_above for s in statements(source)}
    found: dict[str, int] = {}
    derived: set[str] = set()

    def note(statement: Statement | None, scope: Scope) -> None:
        if statement and not derived.isdisjoint(statement.uses_now):
            derived.update(statement.binds)
        # A student may write what they were asked to write in another way.
        elif statement and (statement.meaning not in answered or LOADS.search(statement.meaning)):
            for name in sorted(statement.binds & cell.reads):
                rows = rows_in(scope.get(name))
                if rows or (rows == 0 and statement.uses_now.isdisjoint(found)):
                    found[name] = rows
                    derived.update([name] * bool(rows))

    with silence():
        cell.run_above(note)
    return found


def _moved(seen: Observation, own: Observation, exercise: Exercise) -> int:
    """How many of the answer's variables differ from what the notebook's own data gives."""
    got, expected = ([s["value"]] if len(exercise.defined) < 2 else s["value"] for s in (seen, own))
    slack = 10 * exercise.tolerance
    return sum(not agree(a, b, slack) for a, b in zip(got, expected, strict=True))
