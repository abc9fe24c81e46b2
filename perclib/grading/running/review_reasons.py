"""Reasons for review that are read from an answer's text, as its exercise declares them."""

import ast
from collections.abc import Iterable, Sequence

from perckit.checking.expectations.key import Key
from perckit.checking.judging.verdict import Verdict
from perckit.checking.reading.statements import parse


def forbidden_names(forbidden: Sequence[str], answer: str, cells: Iterable[str]) -> list[str]:
    """The forbidden things that `answer` names, going by the imports of `cells`.

    Kernels report the calls that they see. This finds what is done outside a call, as for a value.
    """
    roots = {name.partition(".")[0] for name in forbidden}
    homes: dict[str, str] = {}
    for cell in (cell for cell in cells if "import" in cell and any(r in cell for r in roots)):
        for node in ast.walk(parse(cell)):
            if isinstance(node, ast.Import):
                homes |= {alias.asname: alias.name for alias in node.names if alias.asname}
            elif isinstance(node, ast.ImportFrom):
                homes |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
    nodes = list(ast.walk(parse(answer))) if forbidden else []
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    used = set()
    for node in (node for node in nodes if isinstance(node, ast.Name | ast.Attribute)):
        first, dot, rest = ast.unparse(node).partition(".")
        if first not in own:
            used.add(f"{homes.get(first, first)}{dot}{rest}.")
    return [name for name in forbidden if any(each.startswith(f"{name}.") for each in used)]


def mistake_reviews(key: Key, verdict: Verdict, answer: str) -> list[str]:
    """The reasons that a known mistake gives for review, where the answer uses a certain name."""
    reasons = next((m.review_if_uses for m in key.mistakes if m.id == verdict.mistake), {})
    nodes = ast.walk(parse(answer)) if reasons else ()
    used = {getattr(node, "attr", None) or getattr(node, "id", None) for node in nodes}
    return list(dict.fromkeys(f"{key.name} {why}" for name, why in reasons.items() if name in used))
