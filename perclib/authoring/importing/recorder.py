"""Runs in the model answers' kernel, and writes down small cases from the calls that it sees."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from inspect import CO_VARARGS, CO_VARKEYWORDS
from itertools import product
from pathlib import Path
from pickle import dumps
from types import FrameType
from typing import Any

import numpy as np

from perckit.checking.rerun.other_data import MOST_ENTRIES
from perclib.exercises.case_inputs import Tensor, as_code

CALLS_WATCHED = 200  # of each function
CALLS_KEPT = 4
SHORT = 8  # a length up to this is more likely a setting than an amount of data
PUBLIC_LENGTHS, HIDDEN_LENGTHS = (4, 6), (9, 11)
SPARES = 12  # further samples of the longer of each, from which one may be chosen
LONGEST_CASE = 30_000  # characters
DATA = ("numpy", "pandas", "torch", "sympy")


def record(functions: Sequence[str], log: str) -> None:
    """Log cases of `functions` and, after each cell, its data and whether it drew at random."""
    left = dict.fromkeys(functions, CALLS_WATCHED)
    seen: dict[str, set[str]] = {name: set() for name in functions}
    shell = import_module("IPython").get_ipython()
    states = [dumps(np.random.get_state())]

    def write(**entry: object) -> None:
        with Path(log).open("a", encoding="utf-8") as file:
            print(json.dumps(entry), file=file)

    def on_call(frame: FrameType, *_: object) -> None:
        name = frame.f_code.co_qualname
        if left.get(name) and "-packages" not in frame.f_code.co_filename:
            left[name] -= 1
            # Calls in a loop are alike, so only other shapes and settings make another case.
            values = frame.f_locals.values()
            outline = str([getattr(v, "shape", v if np.isscalar(v) else 0) for v in values])
            if outline not in seen[name] and len(seen[name]) < CALLS_KEPT:
                seen[name].add(outline)
                for case in _cases(frame, SPARES if len(seen[name]) == 1 else 0):
                    write(function=name, **case)

    def after_cell(result: Any) -> None:
        names = [name for name, value in shell.user_ns.items() if _is_data(value)]
        states.append(dumps(np.random.get_state()))
        write(cell=result.info.raw_cell, data=names, is_random=states.pop(0) != states[0])

    shell.events.register("post_run_cell", after_cell)
    sys.settrace(on_call)


def _is_data(value: object) -> bool:
    if isinstance(value, list | tuple | dict):
        # A check can abridge a large array, but not a list of them.
        items = value.values() if isinstance(value, dict) else value
        return not any(isinstance(i, np.ndarray) and i.size > MOST_ENTRIES for i in items)
    is_builtin = isinstance(value, int | float | str | set)
    is_layer = hasattr(value, "forward") or hasattr(value, "param_groups")
    return is_builtin or (type(value).__module__.startswith(DATA) and not is_layer)


def _cases(frame: FrameType, spares: int) -> Iterator[dict[str, object]]:
    code = frame.f_code
    owner, _, function = code.co_qualname.rpartition(".")
    names = list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    inputs = {name: frame.f_locals[name] for name in names}
    arguments = [*names[: code.co_argcount], *(f"{n}={n}" for n in names[code.co_argcount :])]
    above = []
    if code.co_flags & (CO_VARARGS | CO_VARKEYWORDS):
        return
    if owner and names[:1] == ["self"]:
        above, owner = [f"model = {owner}.__new__({owner})"], "model"
        state = getattr(inputs.pop(arguments.pop(0)), "__dict__", {})
        inputs = {f"model.{name}": value for name, value in state.items()} | inputs
    call = f"{owner}.{function}({', '.join(arguments)})".lstrip(".")
    draws = [(least, 0) for least in (*PUBLIC_LENGTHS, *HIDDEN_LENGTHS)]
    draws += product((PUBLIC_LENGTHS[-1], HIDDEN_LENGTHS[-1]), range(1, spares + 1))
    # A function may count on the number of columns, so a second try keeps them all.
    for axes in (None, 1):
        lengths = sorted({n for v in inputs.values() for n in _shape(v)[:axes] if n > SHORT})
        for least, spare in draws:
            sizes = {n: min(n, least + 2 * i) for i, n in enumerate(lengths)}
            sample, is_hidden = Sample(sizes, seed=least + 100 * spare), least in HIDDEN_LENGTHS
            with suppress(TypeError):
                lines = [f"{name} = {as_code(sample.of(value))}" for name, value in inputs.items()]
                imports = ["import pandas as pd"] * ("pd." in str(lines))
                if len(text := "\n".join([*imports, *above, *lines, call])) < LONGEST_CASE:
                    yield {"code": text, "hidden": is_hidden, "wide": bool(axes), "spare": spare}


def _shape(value: Any) -> tuple[int, ...]:
    return (len(value),) if isinstance(value, list | tuple) else tuple(getattr(value, "shape", ()))


@dataclass
class Sample:
    """Takes the same few rows from all inputs of one length, so that a row keeps its label."""

    sizes: dict[int, int]  # for each length that is cut, the new one
    seed: int

    def of(self, value: Any) -> Any:
        """The sample of `value`. Raises TypeError for what is not data."""
        if value is None or isinstance(value, str | bool):
            return value
        if isinstance(value, int | float | np.number | np.bool_):
            number = np.asarray(value).item()
            return self.sizes.get(number, number) if isinstance(number, int) else _rounded(number)
        if isinstance(value, dict) and len(value) <= 10 * SHORT:
            return {self.of(key): self.of(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            items = [self.of(value[row]) for row in self._rows(len(value))]
            return items if isinstance(value, list) else tuple(items)
        if hasattr(value, "iloc"):
            return value.iloc[self._rows(len(value))].reset_index(drop=True)
        if hasattr(value, "detach"):
            return Tensor(self.of(value.detach().numpy()), str(value.dtype).removeprefix("torch."))
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
            cut = np.asarray(value)[np.ix_(*map(self._rows, value.shape))]
            return np.array(_rounded(cut.tolist()), value.dtype)
        raise TypeError

    def _rows(self, length: int) -> Sequence[int]:
        if length not in self.sizes:
            return range(length)
        return sorted(np.random.default_rng(self.seed).choice(length, self.sizes[length], False))


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_rounded, value)]
    return float(f"{value:.4g}") if isinstance(value, float) and value % 1 else value
