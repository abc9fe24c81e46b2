"""Runs the model answer and the known mistakes on the cases, and notes their results for a key."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from perckit.checking.expectations.key import Key, KeyCase
from perckit.checking.expectations.rules import Rule
from perckit.checking.judging.judge import error_gist
from perckit.checking.results.compare import agree
from perckit.checking.results.spelling import outline, spell
from perckit.checking.results.values import MOST_ITEMS, Value, opaque
from perckit.checking.running.cases import arguments, variations
from perckit.checking.running.observe import SECONDS_PER_CASE, Observation
from perclib.errors import CourseError
from perclib.exercises.definition import Case, Exercise

Run = Callable[[list[str]], list[Observation]]

CASES_TO_VARY = 8
VARIATIONS_OF_AN_ARGUMENT = 3
CLEAR_DIFFERENCE = 1e-2


def key_cases(
    exercise: Exercise, cases: Sequence[Case], run: Run, *, vary: bool = False
) -> list[KeyCase]:
    """The cases with the model answer's results and, with `vary`, the arguments that matter."""
    name = exercise.name
    found: list[KeyCase] = []
    varied_so_far: Counter[str] = Counter()
    for case, seen in zip(cases, run([case.code for case in cases]), strict=True):
        if "value" not in seen:
            raise CourseError(f'{name}: on the case "{case.about}", {_failure(seen)}.')
        if unseen := opaque(seen["value"]):
            raise CourseError(
                f'{name}: the case "{case.about}" gives {unseen}, which cannot be compared by '
                "value, so no answer could be told from another. End the case in what matters "
                "about the result, such as `model.coef_`, `vars(node)`, `list(generator)`, "
                f"`function(3)` or `image[::50]`, with at most {MOST_ITEMS:,} items. For an "
                "answer that is a cell, name in `defines` only variables that are numbers or data."
            )
        own_rule = case.right_if or exercise.right_if
        entry = KeyCase(case.about, case.code, {"value": seen["value"]}, own_rule)
        if own_rule and own_rule.kind == "given" and not own_rule.essence(seen["value"], None, ""):
            raise CourseError(f"{name}: the model answer is not among the quiz's choices.")
        if own_rule and entry.is_bounded:
            expected = _bounded(name, entry, own_rule)
        else:
            expected = _as_stored(entry.judged(seen, exercise.decimals))
        if "changed" in seen:
            expected["changed"] = seen["changed"]
        matters = []
        if vary and not own_rule and len(found) < CASES_TO_VARY:
            due = [a for a in arguments(case.code) if varied_so_far[a] < VARIATIONS_OF_AN_ARGUMENT]
            matters = [a for a in due if _matters(a, case.code, seen["value"], run)]
            varied_so_far.update(matters)
        found.append(replace(entry, expected=expected, matters=matters))
    return found


def mistake_results(key: Key, observations: Sequence[Observation]) -> list[Observation]:
    """A wrong answer's results on the key's cases."""
    pairs = zip(key.cases, observations, strict=True)
    return [_as_stored(case.judged(seen, key.decimals)) for case, seen in pairs]


def _failure(seen: Observation) -> str:
    if "error" in seen:
        place = f" at `{seen['line']}`" if "line" in seen else ""
        return f"the model answer stops{place} with {seen['error']}: {seen['message']}"
    if "missing" in seen:
        return (
            f"the model answer does not {'set ' + seen['missing'] if seen['missing'] else 'draw'}"
        )
    return (
        f"the model answer, with the cells that it depends on, takes over {SECONDS_PER_CASE:g} s. "
        "Give it `cases` with small inputs"
    )


def _bounded(name: str, case: KeyCase, rule: Rule) -> Observation:
    value = case.expected["value"]
    try:
        measured = rule.measured(value, value, case.code)
    except Exception as error:
        raise CourseError(
            f'{name}: the measure fails on the case "{case.about}", with {error!r}. It can use '
            "`np`, `result`, `expected` and the inputs that are given to the Case by name."
        ) from error
    if not rule.holds(measured):
        raise CourseError(
            f'{name}: on the case "{case.about}" the model answer gives {spell(measured)}, '
            f"which is not {rule.bounds}."
        )
    form: Observation = {"outline": outline(value)}
    return {**form, "value": value} if rule.needs_expected else form


def _matters(argument: str, case: str, value: Value, run: Run) -> bool:
    tried = run(variations(case, argument)[:1])
    return any("value" in s and not agree(s["value"], value, CLEAR_DIFFERENCE) for s in tried)


def _as_stored(seen: Observation) -> Observation:
    """An observation less a wrong answer's own lines, which are close to the answer."""
    if "sealed" in seen:
        return {"sealed": seen["sealed"], "outline": seen["outline"]}
    if "error" in seen:
        return {"error": seen["error"], "message": error_gist(seen["message"])}
    if "value" in seen:
        return {"value": seen["value"]}
    return {"endless": True} if "endless" in seen else seen
