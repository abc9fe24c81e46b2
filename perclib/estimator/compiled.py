"""The inner loop, compiled. Importing this module loads Numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, overload, register_jitable

from perclib.estimator import loop


@intrinsic
def _llvm_prefetch(_typing_context: Any, address: Any) -> Any:
    """A hint that cannot fault, so an address past the end of an array is harmless."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        for_reading, every_level, data_cache = flag(0), flag(3), flag(1)
        target = builder.inttoptr(arguments[0], pointer)
        builder.call(prefetch, [target, for_reading, every_level, data_cache])

    return types.void(types.intp), emit


@overload(loop.prefetch)
def _prefetch(X: Any, offset: Any) -> Callable[..., None]:
    def prefetch(X: Any, offset: Any) -> None:
        _llvm_prefetch(X.ctypes.data + offset)  # type: ignore[call-arg]

    return prefetch


# Nothing in the loop allocates. Without `_nrt=False`, counting references to the arrays that the
# helpers are passed takes twice as long as the rest of a narrow row.
register_jitable(fastmath={"reassoc"}, forceinline=True, _nrt=False)(loop.dot_in_any_order)
for _helper in (loop.dot_in_order, loop.score, loop.accumulate):
    register_jitable(fastmath=False, forceinline=True, _nrt=False)(_helper)

sweep = njit(nogil=True, _nrt=False)(loop.sweep)  # type: ignore[call-overload]
# With no folder to write to, each process compiles for itself.
with suppress(RuntimeError):
    sweep.enable_caching()
