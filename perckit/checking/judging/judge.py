"""The second step of checking: compare observations with the key, and name the mistake."""

import re
from collections.abc import Sequence
from dataclasses import replace

from perckit.checking.expectations import quizzes
from perckit.checking.expectations.key import Key, KeyCase, KeyMistake
from perckit.checking.judging.advice import advice
from perckit.checking.judging.evidence import evidence, outline_of
from perckit.checking.judging.form import wrong_form
from perckit.checking.judging.verdict import Verdict, with_sentence
from perckit.checking.kinds import kind_of
from perckit.checking.results.compare import agree, agree_in_any_order, kind_difference
from perckit.checking.results.spelling import outline
from perckit.checking.results.values import ELLIPSIS, Value, digest, opaque, parts, rounded
from perckit.checking.running.observe import Observation

# Mistakes that can be made in any exercise.
GENERAL = {
    "never-ends": "Your code did not finish, on an input that needs only a moment, and was "
    "stopped. Look for a loop whose condition never changes.",
    "prints-instead": "Your code prints something but hands back `None`. Printing shows a value "
    "to you; only `return` gives it to the caller.",
    "returns-none": "Your code hands back `None`, as Python does when a function ends without "
    "reaching a `return` that has a value.",
    "placeholder": "A `...` is still standing where a value should be.",
    "ignores-data": "Your cell gives the same result whatever the data, and it should not. Work it "
    "out from the notebook's variables: the check runs the cell again with other values in them.",
    "wrong-shape": "The form of the result is not the one asked for. Compare it with the "
    "description of the exercise, and print `.shape` along the way.",
}
SUPPLIED = "That line was given to you, and is right. Look at what your own code hands to it."
KEEP_PARAMETERS = (
    "The check could not call your function with these arguments. Keep the `def` line as it was "
    "given."
)
START_HERE = (
    "Put your own code in place of `raise NotImplementedError()`, run that cell, then check again."
)
ONLY_HIDDEN = (
    "Your code gives the right results on the cases that you can see, but not on other inputs. "
    "It should follow the description for any input."
)


def judge(key: Key, observations: Sequence[Observation]) -> Verdict:
    """Judge one observation for each of the key's cases."""
    seen = [
        case.judged(observation, key.decimals)
        for observation, case in zip(observations, key.cases, strict=True)
    ]
    failed = [i for i, case in enumerate(key.cases) if not _meets(seen[i], case, key)]
    public = [i for i in failed if i < key.shown]
    verdict = Verdict(key.name, "right", key.shown - len(public), key.shown)
    if not failed:
        is_unmarked = key.is_quiz and len(key.cases) == key.shown
        return (
            replace(verdict, message=quizzes.NOTED, finding="answer given")
            if is_unmarked
            else verdict
        )
    if all(map(is_untouched, seen)):
        return replace(verdict, status="not-attempted", message=_how_to_start(seen[0]))
    verdict = replace(verdict, status="wrong", behaviour=digest([_behaviour(s) for s in seen]))
    if key.is_quiz:
        return _wrong_choice(key, replace(verdict, passed=0), seen, is_given=not public)
    failures = [(observations[i], key.cases[i]) for i in failed]
    known = known_mistake(key, seen)
    if public:
        telling = [i for i in public if _shows(key, known, seen[i], i)]
        first, case = observations[place := (telling or public)[0]], key.cases[place]
        verdict = _with_place(key, replace(verdict, evidence=evidence(case, first, key)), first)
    form = wrong_form(failures, key.tolerance)
    verdict = replace(verdict, edits=1) if form else verdict
    if known:
        return replace(with_sentence(verdict, known.message), mistake=known.id, share=known.share)
    if key.decimals is not None and _is_one_number_throughout(seen):
        verdict = replace(verdict, share=0.0)
    if form:
        return replace(with_sentence(verdict, form), mistake="wrong-shape")
    if general := _general_mistake(failures[: len(public) or None]):
        return replace(with_sentence(verdict, GENERAL[general]), mistake=general)
    if key.is_cell and public and _is_constant(key, seen):
        return replace(with_sentence(verdict, GENERAL["ignores-data"]), mistake="ignores-data")
    if not public:
        return replace(
            with_sentence(verdict, ONLY_HIDDEN), finding="it is right only on the public cases"
        )
    verdict = with_sentence(verdict, _explain(key, observations, public))
    if "error" in first:
        verdict = with_sentence(verdict, SUPPLIED * _stopped_in_supplied_code(key, first))
        return replace(verdict, finding=f"it stops with {first['error']}")
    return replace(verdict, finding=verdict.message)


def _shows(key: Key, known: KeyMistake | None, seen: Observation, place: int) -> bool:
    """Whether a failing case shows the fault that will be named: `known`, or an endless loop.

    A mistake's message is written for its first form. Its other forms can fail in further ways.
    """
    if not known:
        return "endless" in seen
    usual = next(each for each in key.mistakes if each.id == known.id).observations[place]
    return not _meets(usual, key.cases[place], key) and ("value" in usual) == ("value" in seen)


def _is_one_number_throughout(seen: Sequence[Observation]) -> bool:
    """Whether several values were all filled in with the same number, such as zero."""
    found = [{p for p in parts(each.get("value")) if type(p) in (int, float)} for each in seen]
    return len(found) > 1 and len(found[0]) == 1 and all(each == found[0] for each in found)


def _wrong_choice(
    key: Key, verdict: Verdict, seen: Sequence[Observation], is_given: bool
) -> Verdict:
    if not is_given and key.cases[0].rule:
        verdict = replace(verdict, finding="it does not answer the question")
        return with_sentence(verdict, quizzes.how_to_answer(key.cases[0].rule.measure))
    verdict = replace(verdict, finding="it is not the right answer")
    if known := known_mistake(key, seen):
        return replace(with_sentence(verdict, known.message), mistake=known.id, share=known.share)
    return verdict


def is_known(verdict: Verdict) -> bool:
    """Whether it names one of the exercise's own known mistakes."""
    return verdict.mistake not in (None, *GENERAL)


def _with_place(key: Key, verdict: Verdict, seen: Observation) -> Verdict:
    """With the line at which the code stopped, if the student wrote it."""
    place = re.search(r"\d{1,6}$", seen.get("where", ""))
    if not place or _stopped_in_supplied_code(key, seen):
        return verdict
    return replace(verdict, line=int(place[0]), source=seen["line"])


def _stopped_in_supplied_code(key: Key, seen: Observation) -> bool:
    function = re.split("[.,]", seen.get("where", ""))[0]
    is_given = seen.get("line", "") in map(str.strip, key.stub.splitlines())
    return (is_given or function in key.supplied) and not is_untouched(seen)


def passes(seen: Observation, case: KeyCase, key: Key) -> bool:
    return _meets(case.judged(seen, key.decimals), case, key)


def _meets(seen: Observation, case: KeyCase, key: Key) -> bool:
    if "value" not in seen:
        return False
    if "sealed" in case.expected:
        return seen.get("sealed") == case.expected["sealed"]
    got, expected = seen["value"], case.expected.get("value")
    if case.rule and case.is_bounded:
        has_form = bool(case.rule.measure) or outline(got) == case.expected["outline"]
        return has_form and case.rule.holds(got)
    if case.rule and case.rule.kind == "order" and type(got) is type(expected) is list:
        return agree_in_any_order(got, expected, key.tolerance)
    return agree(got, expected, key.tolerance)


def known_mistake(key: Key, judged: Sequence[Observation]) -> KeyMistake | None:
    """The first whose results match on every case: a false diagnosis is worse than none."""
    for mistake in key.mistakes:
        if all(alike(a, b, key) for a, b in zip(judged, mistake.observations, strict=False)):
            return mistake
    return None


def alike(seen: Observation, known: Observation, key: Key) -> bool:
    """Whether two answers did the same, rightly or not."""
    if "sealed" in known:
        return seen.get("sealed") == known["sealed"]
    if "value" in known and "value" in seen:
        got, theirs = seen["value"], known["value"]
        return agree(got, theirs, key.tolerance) or bool(got == theirs and opaque(got))
    return "value" not in known and bool(_behaviour(seen) == _behaviour(known))


def error_gist(message: str) -> str:
    """The start of an error message, less what varies with the input or a variable's name."""
    words = re.findall(r"[A-Za-z_]+", message)
    # Here the first five are always the same, and the types that follow tell the slips apart.
    kinds = sorted(words[5:]) if message.startswith("unsupported operand") else []
    return " ".join(words[:5] + kinds)


def _explain(key: Key, seen: Sequence[Observation], failed: list[int]) -> str:
    first, case = seen[failed[0]], key.cases[failed[0]]
    if is_untouched(first):
        return _how_to_start(first)
    if "error" in first:
        refused = re.match(r"([\w.]+)\(\) .*argument", first.get("message", ""))
        if refused and refused[1] in key.defines and "where" not in first:
            return KEEP_PARAMETERS
        return advice(first["error"], first.get("message", ""))
    if (
        "sealed" in case.expected
        and key.shown > 1
        and outline_of(first) == outline_of(case.expected)
    ):
        before = "All that comes before it is right. " if failed[0] else ""
        return f"Look again at this one: {case.about[:1].lower()}{case.about[1:]}. {before}".strip()
    judged = case.judged(first, None).get("value")
    if found := kind_difference(judged, case.expected.get("value"), key.tolerance):
        return found
    is_misshapen = _axes(first) != _axes(case.expected)
    return GENERAL["wrong-shape"] if is_misshapen and not key.steps else ""


def _general_mistake(failures: list[tuple[Observation, KeyCase]]) -> str | None:
    if "endless" in failures[0][0] or "endless" in failures[-1][0]:
        return "never-ends"
    if any("value" not in seen for seen, _ in failures):
        return None
    if all(seen["value"] is None for seen, _ in failures):
        return "prints-instead" if failures[0][0].get("printed") else "returns-none"
    if all(ELLIPSIS in parts(seen["value"]) for seen, _ in failures):
        return "placeholder"
    has_own_words = any(map(kind_of, parts(failures[0][1].expected.get("value"))))
    if not has_own_words and all(_axes(seen) != _axes(case.expected) for seen, case in failures):
        return "wrong-shape"
    return None


def _is_constant(key: Key, seen: Sequence[Observation]) -> bool:
    """Whether the public cases all got one result, though they should not have."""
    got = [each.get("value") for each in seen[: key.shown]]
    expected = [case.expected.get("value") for case in key.cases[: key.shown]]
    varies = any(not agree(each, expected[0], key.tolerance) for each in expected[1:])
    return varies and got[0] is not None and all(each == got[0] for each in got)


def _axes(observation: Observation) -> str:
    """The outline without its lengths, which faulty logic can change as well."""
    form = re.sub(r"\d+", "", outline_of(observation))
    # However many things of one kind there are, they make a list.
    return "shape (,)" if re.fullmatch(r" things \((.+?)(, \1)*(, \.\.\.)?\)", form) else form


def is_untouched(seen: Observation) -> bool:
    return (
        "missing" in seen
        or seen.get("error") == "NotImplementedError"
        or seen.get("value") == ELLIPSIS
    )


def _how_to_start(seen: Observation) -> str:
    if seen.get("missing") == "":
        return "Nothing has been drawn yet. Write your answer in the exercise's cell, and run it."
    if "missing" in seen:
        return (
            f"`{seen['missing']}` is not defined yet. Write your answer in the exercise's cell, "
            "keeping that name, and run the cell."
        )
    if "error" in seen:
        place = f" ({seen['where']})" if "where" in seen else ""
        return (
            f"`raise NotImplementedError()` is still there{place}. Put your own code in its place, "
            "or if your code is finished, delete that line. Then run the cell, and check again."
        )
    return "Put your answer in place of the `...`, run that cell, then check again."


def _behaviour(seen: Observation) -> Value:
    if "error" in seen:
        return ["error", seen["error"], error_gist(seen.get("message", ""))]
    if "value" in seen:
        return ["value", rounded(seen["value"], 4)]
    return [seen.get("sealed"), seen.get("missing"), seen.get("endless")]
