"""The inner loop, compiled. Importing this module loads Numba."""

from contextlib import suppress

from numba import njit
from numba.extending import register_jitable

from perclib.estimator import loop

# Nothing in the loop allocates. Without `_nrt=False`, counting references to the arrays that the
# helpers are passed takes twice as long as the rest of a narrow row.
register_jitable(fastmath={"reassoc"}, forceinline=True, _nrt=False)(loop.dot_in_any_order)
for _helper in (loop.dot_in_order, loop.score, loop.accumulate):
    register_jitable(fastmath=False, forceinline=True, _nrt=False)(_helper)

sweep = njit(nogil=True, _nrt=False)(loop.sweep)  # type: ignore[call-overload]
# With no folder to write to, each process compiles for itself.
with suppress(RuntimeError):
    sweep.enable_caching()
