"""A dot product that takes a cache line at a time, and asks early for the rows to come.

On wide rows, training waits for memory. The loop that the compiler writes by itself stops reading
while it finishes a row or makes an update, and Numba has no way to ask for a prefetch. So this one
is written in LLVM's instructions, which LLVM fits to the vectors of any processor.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LINE_BYTES = 64
# Far enough to hide the wait for memory, and near enough to stay in the first-level cache.
PREFETCH_BYTES = 8192
INT32 = ir.IntType(32)


@intrinsic
def dot_by_lines(_typing: Any, X: Any, i: Any, w: Any) -> Any:
    """`loop.dot_in_any_order`, for rows of at least one cache line, in C order and of w's type."""
    if X.layout == w.layout == "C" and X.dtype == w.dtype:
        return types.UniTuple(w.dtype, 2)(X, i, w), _write_dot
    return None


def _write_dot(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    X, w = (context.make_array(signature.args[k])(context, builder, arguments[k]) for k in (0, 2))
    dtype, index = signature.return_type.dtype, w.nitems.type
    number, lanes = context.get_value_type(dtype), 8 * LINE_BYTES // dtype.bitwidth
    vector, suffix = ir.VectorType(number, lanes), f"v{lanes}f{dtype.bitwidth}"
    row = builder.gep(X.data, [builder.mul(arguments[1], w.nitems)])
    total, size = (cgutils.alloca_once_value(builder, vector(None)) for _ in range(2))

    def call(name: str, result: Any, *values: Any, fastmath: tuple[str, ...] = ()) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
        return builder.call(function, values, fastmath=fastmath)

    def line_at(array: Any, column: Any) -> Any:
        address = builder.bitcast(builder.gep(array, [column]), vector.as_pointer())
        return builder.load(address, align=1)

    def add_line(column: Any, wanted: Any = None) -> None:
        # A prefetch beyond the end of X is harmless. Its flags mean: to read, to keep, data.
        ahead = cgutils.pointer_add(
            builder, builder.gep(row, [column]), PREFETCH_BYTES, cgutils.voidptr_t
        )
        call("prefetch.p0", ir.VoidType(), ahead, INT32(0), INT32(3), INT32(1))
        terms = builder.fmul(line_at(row, column), line_at(w.data, column))
        if wanted is not None:
            terms = builder.select(wanted, terms, vector(None))
        builder.store(builder.fadd(builder.load(total), terms), total)
        sizes = call(f"fabs.{suffix}", vector, terms)
        builder.store(builder.fadd(builder.load(size), sizes), size)

    last = builder.sub(w.nitems, index(lanes))
    with cgutils.for_range_slice(builder, index(0), last, index(lanes)) as (column, _):
        add_line(column)
    # The last line ends with the row, so it may begin with columns that were already added.
    overlap = builder.trunc(builder.and_(builder.neg(w.nitems), index(lanes - 1)), INT32)
    places = ir.VectorType(INT32, lanes)
    overlaps = builder.shuffle_vector(
        builder.insert_element(places(None), overlap, INT32(0)), places(None), places(None)
    )
    add_line(last, builder.icmp_signed(">=", places(list(range(lanes))), overlaps))

    reduce = f"vector.reduce.fadd.{suffix}"
    sums = [
        call(reduce, number, number(0), builder.load(each), fastmath=("reassoc",))
        for each in (total, size)
    ]
    return context.make_tuple(builder, signature.return_type, sums)
