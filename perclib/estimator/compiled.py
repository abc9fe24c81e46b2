"""The inner loop, compiled. Importing this module loads Numba."""

from contextlib import suppress
from typing import Any

from numba import njit
from numba.extending import overload, register_jitable

from perclib.estimator import loop
from perclib.estimator.simd import dot_by_lines

# Nothing in the loop allocates. Without `_nrt=False`, counting references to the arrays that the
# helpers are passed takes twice as long as the rest of a narrow row.
_INLINE: Any = {"forceinline": True, "_nrt": False}
for _helper in (loop.dot_in_order, loop.score, loop.accumulate):
    register_jitable(**_INLINE)(_helper)
overload(loop.dot_in_any_order, jit_options=_INLINE)(
    lambda X, i, w: lambda X, i, w: dot_by_lines(X, i, w)  # type: ignore[call-arg]
)

sweep = njit(nogil=True, _nrt=False)(loop.sweep)  # type: ignore[call-overload]
# With no folder to write to, each process compiles for itself.
with suppress(RuntimeError):
    sweep.enable_caching()
