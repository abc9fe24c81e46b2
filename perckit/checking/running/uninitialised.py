"""Fills each `empty` array with NaN, so that one left unfilled cannot be right by luck.

Otherwise it holds what was last in its memory, which may be the result of an earlier, right run.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from typing import Any

MOST_BYTES = 2**25  # Filling a vast array would use memory that `empty` only reserves.


@contextmanager
def empty_arrays_filled(namespace: Any) -> Iterator[None]:
    """In NumPy and torch, and under the names that the notebook's `namespace` has imported."""
    with ExitStack() as restore:
        # Numba can compile only NumPy's own functions.
        if "numpy" in sys.modules and "numba" not in sys.modules:
            numpy = vars(sys.modules["numpy"])
            for name in ("empty", "empty_like"):
                original = numpy[name]
                for holder in (each for each in (numpy, namespace) if each.get(name) is original):
                    restore.callback(holder.update, {name: original})
                    holder[name] = _filling(original)
        if set_mode := getattr(sys.modules.get("torch"), "set_deterministic_debug_mode", None):
            mode = sys.modules["torch"].get_deterministic_debug_mode()
            restore.callback(set_mode, mode)
            set_mode(mode or "warn")  # in which torch does the filling
        yield


def _filling(make: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(make)
    def filled(*arguments: Any, **keywords: Any) -> Any:
        array, np = make(*arguments, **keywords), sys.modules["numpy"]
        if type(array) is np.ndarray and array.dtype.kind in "biufc" and array.nbytes <= MOST_BYTES:
            array.fill(np.iinfo(array.dtype).max if array.dtype.kind in "iu" else np.nan)
        return array

    return filled
