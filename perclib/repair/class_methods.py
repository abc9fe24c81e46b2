"""Completes a class whose methods were written in several cells, or in several versions of it."""

import ast
from collections.abc import Iterator, Sequence
from textwrap import dedent, indent

from perckit.checking.reading.statements import Statement, statements
from perclib.repair.draft import Cell, Draft


def complete_classes(draft: Draft, donors: Sequence[Statement]) -> None:
    """A method that the answer lacks or leaves as a stub comes from its last version elsewhere."""
    for place in draft.template.code_answers:
        (main,) = draft.copies(place)
        for stub in place.code:
            for name in stub.binds.intersection(place.names):
                for method in _unfinished(stub):
                    if _complete(main, name, method, donors):
                        draft.note(f"Found {name}.{method} outside {place.label}.")


def _complete(main: Cell, name: str, method: str, donors: Sequence[Statement]) -> bool:
    own = statements(main.source)
    base = next((s for s in reversed(own) if _is_base(s, name)), None)
    if not base or any(_supplies(s, name, method) for s in own[own.index(base) :]):
        return False
    donor = next((s for s in reversed(donors) if _supplies(s, name, method)), None)
    if not donor:
        return False
    lines = dedent(main.source).split("\n")
    if _is_base(donor, name):
        # With the helper methods that it may call.
        wanted = {method} | (donor.methods.keys() - base.methods.keys())
        margin = _margin(base)
        added = [indent(code, margin) for each, code in donor.methods.items() if each in wanted]
        lines[base.lines.stop : base.lines.stop] = ["", *added]
    else:
        lines += ["", donor.text]
    main.source = "\n".join(lines)
    return True


def _is_base(statement: Statement, name: str) -> bool:
    """A whole class, and not `class Model(Model)`, which adds to one."""
    return bool(statement.methods) and name in statement.binds - statement.uses_now


def _supplies(statement: Statement, name: str, method: str) -> bool:
    if name in statement.binds and method in statement.methods:
        return method not in _unfinished(statement)
    return statement.meaning.startswith((f"{name}.{method} =", f"setattr({name}, {method!r}"))


def _unfinished(statement: Statement) -> Iterator[str]:
    for name, code in statement.methods.items():
        if code.endswith("\n    raise NotImplementedError()") and "return " not in code:
            yield name


def _margin(statement: Statement) -> str:
    assert isinstance(statement.node, ast.ClassDef)
    first = statement.node.body[0]
    return statement.text.split("\n")[first.lineno - 1 - statement.lines.start][: first.col_offset]
