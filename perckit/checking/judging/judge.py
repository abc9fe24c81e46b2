"""Compares what an answer did with its key, and names the mistake."""

import re
from collections.abc import Sequence
from dataclasses import replace

from perckit.checking.expectations import quizzes
from perckit.checking.expectations.key import Key, KeyCase, KeyMistake
from perckit.checking.judging.advice import advice, advice_at_supplied_line, how_to_start
from perckit.checking.judging.evidence import evidence, outline_of
from perckit.checking.judging.general_mistakes import (
    GENERAL,
    general_mistake,
    is_misshapen,
    is_one_number_throughout,
    wrong_form,
    wrong_shape,
)
from perckit.checking.judging.verdict import Verdict, with_sentence
from perckit.checking.results.compare import agree, kind_difference
from perckit.checking.results.values import ELLIPSIS, Value, digest, opaque, rounded
from perckit.checking.running.observe import Observation

KEEP_PARAMETERS = (
    "The check could not call your function with these arguments. Keep the `def` line as it was "
    "given."
)
ALSO_SLOW = "Besides failing this case, your code was too slow on another, and was stopped."
ONLY_HIDDEN = (
    "Your code gives the right results on the cases that you can see, but not on other inputs. "
    "It should follow the description for any input."
)


def judge(key: Key, observations: Sequence[Observation]) -> Verdict:
    """The verdict on an answer, from one observation for each of the key's cases."""
    tried = list(zip(observations, key.cases, strict=True))
    judged = [case.judged(seen, key.decimals) for seen, case in tried]
    failed = [i for i, case in enumerate(key.cases) if not case.accepts(judged[i], key.tolerance)]
    public = [i for i in failed if i < key.shown]
    verdict = Verdict(key.name, "right", key.shown - len(public), key.shown)
    if not failed and key.is_quiz and len(key.cases) == key.shown:
        return replace(verdict, message=quizzes.NOTED, finding="answer given")
    if not failed:
        return verdict
    if all(map(_is_untouched, judged)):
        return replace(verdict, status="not-attempted", message=how_to_start(judged[0]))

    verdict = replace(verdict, status="wrong", behaviour=digest([*map(_behaviour, judged)]))
    known = _known_mistake(key, judged)
    form = wrong_form([tried[i] for i in failed], key.tolerance)
    verdict = replace(verdict, edits=1) if form else verdict
    if key.is_quiz:
        verdict = replace(verdict, passed=0, finding="it is not the right answer")
        if public and (rule := key.cases[0].rule):
            sentence = quizzes.how_to_answer(rule.measure)
            return with_sentence(verdict, sentence, finding="it does not answer the question")
    elif public:
        shown = next((i for i in public if _shows_fault(key, known, judged[i], i)), public[0])
        verdict = _with_evidence(key, verdict, *tried[shown])
    if known:
        return with_sentence(verdict, known.message, mistake=known.id, share=known.share)
    if key.is_quiz:
        return verdict
    if key.decimals is not None and is_one_number_throughout(judged):
        verdict = replace(verdict, share=0.0)
    if form:
        return with_sentence(verdict, form, mistake="wrong-shape")
    if general := general_mistake(key, [tried[i] for i in public or failed], judged):
        sentence = GENERAL[general]
        if public and general == "never-ends":
            sentence = _out_of_time(key, observations[shown], shown)
        elif public and general == "wrong-shape":
            sentence = wrong_shape(observations[shown])
        elif public and general == "ignores-data":  # as a table does that lacks the varied column
            verdict = with_sentence(verdict, _explanation(key, observations[shown], shown))
        return with_sentence(verdict, sentence, mistake=general)
    if not public:
        return with_sentence(verdict, ONLY_HIDDEN, finding="it is right only on the public cases")
    seen = observations[shown]
    verdict = with_sentence(verdict, _explanation(key, observations[public[0]], public[0]))
    finding = f"it stops with {seen['error']}" if "error" in seen else verdict.message
    return replace(verdict, finding=finding)


def passes(seen: Observation, case: KeyCase, key: Key) -> bool:
    return case.accepts(case.judged(seen, key.decimals), key.tolerance)


def is_known(verdict: Verdict) -> bool:
    """Whether it names one of the exercise's own known mistakes."""
    return verdict.mistake not in (None, *GENERAL)


def is_usual_form(key: Key, verdict: Verdict, observations: Sequence[Observation]) -> bool:
    """Whether they are those of the known mistake's first form. Others can hold a second slip."""
    usual = [each for each in key.mistakes if each.id == verdict.mistake][:1]
    judged = [c.judged(seen, key.decimals) for seen, c in zip(observations, key.cases, strict=True)]
    return _known_mistake(replace(key, mistakes=usual), judged) is not None


def error_gist(message: str) -> str:
    """The start of an error message, less what varies with the input or a variable's name."""
    words = re.findall(r"[A-Za-z_]+", message)
    # Here the first five are always the same, and the types that follow tell the slips apart.
    types = sorted(words[5:]) if message.startswith("unsupported operand") else []
    return " ".join(words[:5] + types)


def _known_mistake(key: Key, judged: Sequence[Observation]) -> KeyMistake | None:
    """The first whose results match on every case: a false diagnosis is worse than none."""

    def is_alike(seen: Observation, known: Observation) -> bool:
        if "sealed" in known:
            return seen.get("sealed") == known["sealed"]
        if "value" in known and "value" in seen:
            got, theirs = seen["value"], known["value"]
            return agree(got, theirs, key.tolerance) or bool(got == theirs and opaque(got))
        return "value" not in known and bool(_behaviour(seen) == _behaviour(known))

    return next((m for m in key.mistakes if all(map(is_alike, judged, m.observations))), None)


def _shows_fault(key: Key, known: KeyMistake | None, seen: Observation, place: int) -> bool:
    """Whether a failing case shows the fault that will be named: `known`, or an endless loop.

    A mistake's message is written for its first form. Its other forms can fail in further ways.
    """
    if not known:
        return _is_stopped_in_while_loop(seen)
    usual = next(each for each in key.mistakes if each.id == known.id).observations[place]
    fails_too = not key.cases[place].accepts(usual, key.tolerance)
    return fails_too and ("value" in usual) == ("value" in seen)


def _is_stopped_in_while_loop(seen: Observation) -> bool:
    return "endless" in seen and bool(re.match(r"while\b", seen.get("line", "")))


def _out_of_time(key: Key, seen: Observation, place: int) -> str:
    """What to say of code that was stopped, beside the case that is shown, which may have ended."""
    if "endless" not in seen:
        return f"{_explanation(key, seen, place)} {ALSO_SLOW}"
    look = "whether the loop can ever end" if _is_stopped_in_while_loop(seen) else "why it is slow"
    return f"{GENERAL['never-ends']} Find out {look}."


def _with_evidence(key: Key, verdict: Verdict, seen: Observation, case: KeyCase) -> Verdict:
    """With the failing case, and the line at which the code stopped if the student wrote it."""
    if "endless" in seen and _stopped_in_supplied_code(key, seen):
        seen = {"endless": True}
    verdict = replace(verdict, evidence=evidence(case, seen, key))
    line = re.search(r"\d{1,6}$", seen.get("where", ""))
    if not line or _stopped_in_supplied_code(key, seen):
        return verdict
    return replace(verdict, line=int(line[0]), source=seen["line"])


def _stopped_in_supplied_code(key: Key, seen: Observation) -> bool:
    function = re.split("[.,]", seen.get("where", ""))[0]
    is_given = seen.get("line") in {line.strip() for line in key.stub.splitlines()}
    return (is_given or function in key.supplied) and not _is_untouched(seen)


def _explanation(key: Key, seen: Observation, place: int) -> str:
    """What can be said of the first case that fails, where no mistake has a name."""
    case = key.cases[place]
    if _is_untouched(seen):
        return how_to_start(seen)
    if "error" in seen:
        refused = re.match(r"([\w.]+)\(\) .*argument", seen.get("message", ""))
        if refused and refused[1] in key.defines and "where" not in seen:
            return KEEP_PARAMETERS
        if _stopped_in_supplied_code(key, seen):
            return advice_at_supplied_line(seen, key.stub)
        return advice(seen["error"], seen.get("message", ""))
    is_one_of_several = "sealed" in case.expected and key.shown > 1
    if is_one_of_several and outline_of(seen) == outline_of(case.expected):
        before = " All that comes before it is right." if place else ""
        return f"Look again at this one: {case.about[:1].lower()}{case.about[1:]}.{before}"
    got = case.judged(seen, None).get("value")
    if found := kind_difference(got, case.expected.get("value"), key.tolerance):
        return found
    return wrong_shape(seen) if is_misshapen(seen, case) and not key.steps else ""


def _is_untouched(seen: Observation) -> bool:
    is_stub = seen.get("error") == "NotImplementedError" or seen.get("value") == ELLIPSIS
    return is_stub or "missing" in seen


def _behaviour(seen: Observation) -> Value:
    """What one case did, less the details in which two alike answers may differ."""
    if "error" in seen:
        return ["error", seen["error"], error_gist(seen.get("message", ""))]
    if "value" in seen:
        return ["value", rounded(seen["value"], 4)]
    return [seen.get("sealed"), seen.get("missing"), seen.get("endless")]
