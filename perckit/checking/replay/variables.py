"""Writes out variables briefly, however large they are, and calls no `__repr__` of a student's."""

from collections import deque
from collections.abc import Iterator, Mapping
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

MOST_ITEMS = 6
LONGEST = 120
DEEPEST = 3
CUT = "…"
READABLE = ("fractions", "decimal", "datetime")  # modules whose objects write themselves well


def named(variables: Mapping[str, Any], owner: str = "") -> Iterator[tuple[str, Any]]:
    """Each variable that holds data. An object of the notebook's gives its attributes instead."""
    for name, value in variables.items():
        if name.startswith("__") or isinstance(value, FunctionType | ModuleType | type):
            continue
        if _library(value) in ("__main__", "builtins") and getattr(value, "__dict__", None):
            if owner.count(".") < 2:
                yield from named(vars(value), f"{owner}{name}.")
            continue
        yield owner + name, value
        if _library(value) == "torch" and getattr(value, "is_leaf", False) and value.requires_grad:
            yield f"{owner}{name}.grad", value.grad


def brief(value: Any) -> str:
    """The start of `value`, and its shape or its length."""
    kind = type(value).__name__
    try:
        text = _start(value, DEEPEST)
        text = text if len(text) <= LONGEST else text[:LONGEST] + CUT
        if _is_array(value) and (value.ndim or kind == "Tensor"):
            return f"{text}  # {kind.replace('ndarray', 'array')}, shape {tuple(value.shape)}"
        is_long = type(value) in (list, tuple, set, dict) and len(value) > MOST_ITEMS
        return f"{text}  # {len(value):,} items" if is_long else text
    except Exception:
        return f"<{kind}>"


def _start(value: Any, depth: int) -> str:
    if _is_array(value):
        if value.ndim > depth:
            return CUT
        corner = (slice(MOST_ITEMS + 1),) * value.ndim
        if _library(value) == "pandas":
            return _start(value.iloc[corner].to_numpy().tolist(), depth)
        return _start((value[corner] if corner else value).tolist(), depth)
    if type(value) is float:
        return repr(float(f"{value:.6g}"))
    if type(value) is int and value.bit_length() > 200:
        return f"<a huge number>{CUT}"
    if type(value) in (str, bytes):
        return repr(value[:LONGEST])
    if isinstance(value, list | tuple | set | dict | deque):
        return _collection(value, depth) if depth else CUT
    is_plain = value is None or type(value) in (bool, int, complex, range)
    return repr(value) if is_plain or _library(value) in READABLE else f"<{type(value).__name__}>"


def _collection(value: Any, depth: int) -> str:
    items = [_start(item, depth - 1) for item in islice(value, MOST_ITEMS)]
    if isinstance(value, dict):
        items = [
            f"{k}: {_start(v, depth - 1)}" for k, v in zip(items, value.values(), strict=False)
        ]
    text = ", ".join(items + [CUT] * (len(value) > MOST_ITEMS))
    if isinstance(value, tuple):
        return f"({text}{',' * (len(value) == 1)})"
    return f"{{{text}}}" if isinstance(value, set | dict) else f"[{text}]"


def _is_array(value: Any) -> bool:
    return _library(value) in ("numpy", "torch", "pandas") and hasattr(value, "ndim")


def _library(value: Any) -> str:
    return type(value).__module__.partition(".")[0]
