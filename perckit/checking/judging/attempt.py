"""Corrects a verdict by the answer's text, which may be blank, unfinished or unreadable."""

from dataclasses import replace

from perckit.checking.expectations.key import Key
from perckit.checking.judging.advice import advice
from perckit.checking.judging.verdict import Verdict, with_sentence
from perckit.checking.reading.answer_text import (
    code_lines,
    has_parameters,
    is_begun,
    is_supplied,
    parameters_used,
    syntax_error,
)

START_HERE = (
    "Put your own code in place of `raise NotImplementedError()`, run that cell, then check again."
)


def with_possible_mistakes(key: Key, cell: str) -> Key:
    """`key`, less each known mistake that the answer in `cell` cannot have, whatever it gives.

    Such a mistake ignores a parameter that the answer uses, or uses all where the answer uses none.
    """
    used = parameters_used(cell, key.defines)
    is_constant = not used and has_parameters(cell, key.defines)
    possible = (each for each in key.mistakes if used.isdisjoint(each.ignores))
    return replace(key, mistakes=[each for each in possible if each.ignores or not is_constant])


def unreadable(key: Key, cell: str) -> Verdict | None:
    """The verdict on an answer's `cell`, if it is not valid Python."""
    if not (fault := syntax_error(cell)):
        return None
    lines = cell.split("\n")
    line = min(fault.lineno or 1, len(lines))
    is_given = is_supplied(lines[line - 1], key.stub)
    place = "in what comes before" if is_given else "at or just before"
    stop = "" if fault.msg.endswith(("?", ".")) else "."
    sentence = f"Python cannot read your answer's cell, {place} line {line}: {fault.msg}{stop}"
    verdict = Verdict(key.name, "wrong", total=key.shown, behaviour="SyntaxError")
    own = [n for n in range(line) if code_lines(lines[n]) and not is_supplied(lines[n], key.stub)]
    if own:
        verdict = replace(verdict, line=own[-1] + 1, source=lines[own[-1]].strip()[:200])
    return with_sentence(verdict, sentence, finding="it is not valid Python")


def with_attempt(
    key: Key, verdict: Verdict, cell: str, error: tuple[str, str] | None = None
) -> Verdict:
    """`verdict`, called not attempted if and only if the student wrote nothing in `cell`.

    `error` is the class and the message of the exception that the cell itself ended in.
    """
    if verdict.status == "right":
        return verdict
    if found := unreadable(key, cell):
        return found
    is_blank = not is_begun(cell, key.defines, key.stub)
    if verdict.status == "wrong":
        # Supplied lines can fail through an earlier exercise, before the gap is reached.
        is_gap = is_blank and (key.is_cell or "NotImplementedError" in cell)
        blank = Verdict(key.name, "not-attempted", total=key.shown, message=START_HERE)
        return blank if is_gap else verdict
    # Supplied lines can fail on a gap's `...`, which is no error of the student's.
    if error and error[0] != "NotImplementedError" and is_begun(cell, (), key.stub):
        name, message = error[0][:60], error[1][:200]
        sentence = f"{advice(name, message)} The error, in the answer's cell: {name}: {message}"
        verdict = replace(verdict, message=sentence, finding=f"its cell stops with {name}")
    elif is_blank:
        return verdict
    else:
        verdict = replace(verdict, finding="it is not finished")
    return replace(verdict, status="wrong", behaviour=verdict.finding)
