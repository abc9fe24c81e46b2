"""Judges the answers as a saved notebook holds them, whatever the kernel happens to remember."""

import ast
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any

from perckit.checking.expectations.key import Key
from perckit.checking.judging.verdict import Verdict
from perckit.checking.reading.answer_text import CHECK_CALL, defining_cell
from perckit.checking.reading.statements import statements
from perckit.checking.running.observe import SECONDS_PER_CASE, Namespace, silence
from perckit.checking.running.seeding import borrowed_generators
from perckit.checking.running.watchdog import TookTooLong, within
from perckit.checking.tutor import assess
from perckit.saved_cell import SavedCell


def saved_verdicts(
    code: Sequence[SavedCell], keys: Mapping[str, Key], kernel: Namespace
) -> list[Verdict]:
    """A verdict for each exercise that the cells check.

    Answers, imports and definitions are run afresh, apart from the kernel's variables. Other
    statements may train for minutes, so what they make is borrowed from the kernel.
    """
    sources = [cell.source for cell in code]
    answers = {defining_cell(name, sources) for key in keys.values() for name in key.defines}
    answers |= {cell.source for cell in code if cell.is_answer}
    variables: dict[str, Any] = {"__name__": "__main__"}
    verdicts = {}
    with silence(), borrowed_generators():
        for place, source in enumerate(sources, start=1):
            for statement in (s for s in statements(source) if not _only_shows(s.node)):
                if statement.is_definition or statement.is_import or source in answers:
                    _run(statement.node, variables)
                else:
                    variables |= {n: _copy(kernel[n]) for n in statement.binds if n in kernel}
            for name in (name for name in CHECK_CALL.findall(source) if name in keys):
                verdicts[name] = assess(keys[name], keys, variables, sources[:place])
    return list(verdicts.values())


def _only_shows(statement: ast.stmt) -> bool:
    """A bare call of a function, as against one of a method, which may change its owner."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner)))):
            return owner in ("plt", "perckit")
    return isinstance(statement, ast.Expr)


def _run(statement: ast.stmt, variables: dict[str, Any]) -> None:
    with suppress(Exception, SystemExit, TookTooLong):
        code = compile(ast.Module([statement], []), "<saved>", "exec", dont_inherit=True)
        within(SECONDS_PER_CASE, lambda: exec(code, variables))


def _copy(value: object) -> object:
    """A copy of an array or a list, so that an answer which is run again cannot change it."""
    with suppress(Exception):
        return deepcopy(value) if hasattr(value, "__setitem__") else value
    return value
