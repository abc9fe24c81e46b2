"""Replaces a few library functions while a case runs, so that it rests on no luck and no wait."""

import builtins
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from types import ModuleType
from typing import Any, NoReturn

from perckit.checking.running.watchdog import TookTooLong

MOST_BYTES = 2**25  # Filling a vast array would use memory that `empty` only reserves.


@contextmanager
def stand_ins(namespace: Any, seconds: float = math.inf) -> Iterator[None]:
    """Fills each `empty` array, refuses `input`, and lets the notebook sleep `seconds` in all."""

    def sleep(asked: float, original: Callable[[float], None] = time.sleep) -> None:
        nonlocal seconds
        if (caller := sys._getframe(1)).f_globals.get("__name__") == namespace.get("__name__"):
            seconds -= asked
            if seconds < 0:
                raise TookTooLong(caller)
        original(asked)

    def replace(module: ModuleType, name: str, stand_in: object) -> None:
        original = getattr(module, name)
        for holder in (each for each in (vars(module), namespace) if each.get(name) is original):
            restore.callback(holder.update, {name: original})
            holder[name] = stand_in

    with ExitStack() as restore:
        replace(time, "sleep", sleep)
        if getattr(input, "__name__", "") == "raw_input":  # Jupyter's, and not a lesson's own
            replace(builtins, "input", _refuse_input)
        # Numba can compile only NumPy's own functions.
        if (numpy := sys.modules.get("numpy")) and "numba" not in sys.modules:
            for name in ("empty", "empty_like"):
                replace(numpy, name, _filling(getattr(numpy, name)))
        if set_mode := getattr(sys.modules.get("torch"), "set_deterministic_debug_mode", None):
            mode = sys.modules["torch"].get_deterministic_debug_mode()
            restore.callback(set_mode, mode)
            set_mode(mode or "warn")  # in which torch does the filling
        yield


def _refuse_input(prompt: object = "") -> NoReturn:
    raise EOFError("nobody types into `input` during a check")


def _filling(make: Callable[..., Any]) -> Callable[..., Any]:
    """An array left unfilled would hold what was last in its memory, perhaps a right result."""

    @wraps(make)
    def filled(*arguments: Any, **keywords: Any) -> Any:
        array, np = make(*arguments, **keywords), sys.modules["numpy"]
        if type(array) is np.ndarray and array.dtype.kind in "biufc" and array.nbytes <= MOST_BYTES:
            array.fill(np.iinfo(array.dtype).max if array.dtype.kind in "iu" else np.nan)
        return array

    return filled
