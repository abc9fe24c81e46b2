"""An answer that defines nothing, because its cell fails, has still been attempted."""

import ast
from dataclasses import replace
from textwrap import dedent

from nbformat import NotebookNode

from perckit.checking.advice import advice
from perckit.checking.judge import Verdict, with_sentence
from perckit.checking.statements import MAGIC

NOT_PYTHON = ("SyntaxError", "IndentationError", "TabError")


def unless_cell_failed(blank: Verdict, answer: NotebookNode) -> Verdict:
    """`answer` has run with the student's code alone, so its error is theirs to see."""
    error = next((out for out in answer.outputs if out.output_type == "error"), None)
    if not error or error.ename == "NotImplementedError":
        return blank
    name, message = error.ename[:60], error.evalue[:200]
    wrong = replace(blank, status="wrong", message="", behaviour=name)
    if name not in NOT_PYTHON:
        sentence = f"{advice(name, message)} The error, in the answer's cell: {name}: {message}"
        return replace(with_sentence(wrong, sentence), finding=f"its cell stops with {name}")
    wrong = replace(wrong, finding="it is not valid Python")
    try:
        ast.parse(MAGIC.sub(r"\1pass", dedent(answer.source)))
    except SyntaxError as fault:
        lines = answer.source.split("\n")
        line = min(fault.lineno or 1, len(lines))
        message = f"{fault.msg}, at line {line} or just before it"
        wrong = replace(wrong, line=line, source=lines[line - 1].strip()[:200])
    except (ValueError, RecursionError, MemoryError):
        pass  # the kernel's own words will do
    return with_sentence(
        wrong, f"Python cannot read your answer, so none of it was run: {message}."
    )
