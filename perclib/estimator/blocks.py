"""Hands X to the inner loop a few rows at a time, so that X is never copied whole."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from perclib.estimator.loop import Codes, Floats

# Enough to be worth a call, and little enough to stay in the cache while each class reads it.
LEAST_BYTES, MOST_BYTES = 2**16, 2**20


def rows_per_block(X: Floats) -> int:
    size = min(max(X.nbytes // 32, LEAST_BYTES), MOST_BYTES)
    return max(1, size // X[0].nbytes)


def take_rows(X: Floats, rows: NDArray[np.intp]) -> Floats:
    """X[rows]. `take` is quicker than indexing, but first copies an X that is not in C order."""
    return X.take(rows, axis=0) if X.flags.aligned and X.flags.c_contiguous else X[rows]


def blocks(
    X: Floats, codes: Codes, order: NDArray[np.intp] | None, size: int, dtype: np.dtype[np.floating]
) -> Iterator[tuple[Floats, Codes]]:
    """The rows and their codes in `order` (None: as they stand), `size` at a time, in C order."""
    for start in range(0, len(X), size):
        span = slice(start, start + size)
        if order is None:
            rows, their_codes = X[span], codes[span]
        else:
            rows, their_codes = take_rows(X, order[span]), codes.take(order[span])
        rows = rows.astype(dtype, order="C", copy=not rows.flags.aligned)
        # Numba would compile once for writable arrays and again for read-only ones.
        rows.flags.writeable = False
        yield rows, their_codes
