"""Notices when an answer calls something that its exercise does not allow."""

import inspect
import sys
from collections.abc import Sequence
from functools import reduce
from types import FrameType

from perckit.checking.running.observe import Namespace, is_students, observe, profiled


def not_allowed(names: Sequence[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in names)
    return f"Your answer uses {listed}, which this exercise asks you to do without."


def forbidden_calls(
    key_names: Sequence[str], forbidden: Sequence[str], case: str, namespace: Namespace
) -> list[str]:
    """Which `forbidden` names the answer calls. `case` must have run once, to load them."""
    loaded = {name: found for name in forbidden if (found := _loaded(name)) is not None}
    used: set[str] = set()

    def note(frame: FrameType, event: str, builtin: object) -> None:
        # What a library calls for its own purposes is not the student's doing.
        caller = frame if event == "c_call" else frame.f_back if event == "call" else None
        if caller and is_students(caller, namespace):
            used.update(name for name in loaded if _is_call_of(loaded[name], frame, builtin))

    if loaded:
        with profiled(note):
            observe([case], key_names, namespace)
    return sorted(used)


def _loaded(name: str) -> object:
    first, *rest = name.split(".")
    start = sys.modules.get(first) or vars(sys.modules["builtins"]).get(first)
    # Not `getattr`, which would load a lazy submodule.
    return sys.modules.get(name) or reduce(_member, rest, start)


def _member(owner: object, name: str) -> object:
    return getattr(owner, "__dict__", {}).get(name)


def _is_call_of(thing: object, frame: FrameType, builtin: object) -> bool:
    if builtin is not None:
        home = getattr(builtin, "__module__", None) or ""
        return builtin is thing or (inspect.ismodule(thing) and _lies_in(home, thing.__name__))
    first = frame.f_locals.get(next(iter(frame.f_code.co_varnames), ""))
    if inspect.ismodule(thing):
        homes = frame.f_globals.get("__name__", ""), type(first).__module__
        wrapped = getattr(frame.f_locals.get("func"), "__module__", None) or ""
        return any(_lies_in(home, thing.__name__) for home in (*homes, wrapped))
    if inspect.isclass(thing):
        return frame.f_code.co_name == "__init__" and isinstance(first, thing)
    functions = (thing, inspect.unwrap(thing) if callable(thing) else None)
    return any(getattr(function, "__code__", None) is frame.f_code for function in functions)


def _lies_in(module: str, package: str) -> bool:
    return f"{module}.".startswith(f"{package}.")
