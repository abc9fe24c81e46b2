"""Makes other data for a notebook, of the same shape and type, and abridges large results."""

import sys
from importlib import import_module
from typing import Any

FEWEST_ROWS = 3
MOST_ENTRIES = 1000  # of a result that is kept whole
ENTRIES_KEPT = 50


def rows_in(value: Any) -> int | None:
    """How many rows of data `value` has: 0 for a number, and None for what is not data."""
    if type(value) in (int, float):
        return 0
    if type(value) in (list, tuple):
        is_data = all(isinstance(entry, int | float) for entry in value)
    else:
        library = type(value).__module__.partition(".")[0]
        is_data = library in ("numpy", "pandas", "torch") and getattr(value, "ndim", 0) > 0
        is_data = is_data and not getattr(value, "requires_grad", False)
    return len(value) if is_data and len(value) >= FEWEST_ROWS else None


def other_values(data: Any, seed: int, resample: bool) -> Any:
    """`data` with each row's measurements scaled a little, or with its rows drawn anew.

    Data of one length change alike, so a row keeps its label. Scaling makes no ties or duplicates.
    """
    if not (length := rows_in(data)):
        return data + seed if type(data) is int else data * (1 + seed / 8) if length == 0 else data
    np = import_module("numpy")
    chance = np.random.RandomState(seed)  # whose numbers no release of NumPy changes
    rows, factors = np.sort(chance.randint(length, size=length)), chance.uniform(0.7, 1.3, length)

    def scaled(values: Any) -> Any:
        if values.dtype.kind != "f":
            return values
        if values.ndim == 1 and (np.diff(values) > 0).all():
            return (values * factors[0]).astype(values.dtype)  # a grid stays one
        is_measured = (values % 1 > 0).any(axis=0)  # whole numbers may be labels
        return np.where(is_measured, (values.T * factors).T, values).astype(values.dtype)

    if hasattr(data, "iloc"):
        if resample:
            return data.iloc[rows].set_axis(data.index)
        frame = data.to_frame() if data.ndim == 1 else data.copy()
        for place in (j for j, kind in enumerate(frame.dtypes) if kind.kind == "f"):
            frame.isetitem(place, scaled(frame.iloc[:, place].to_numpy(na_value=np.nan)))
        return frame.iloc[:, 0].rename(data.name) if data.ndim == 1 else frame
    values = np.asarray(data)[rows] if resample else scaled(np.asarray(data))
    if isinstance(data, list | tuple):
        return type(data)(values.tolist())
    return data.new_tensor(values) if hasattr(data, "new_tensor") else values


def abridged(value: Any) -> Any:
    """`value` itself or, for a large array or table, enough of it to tell a wrong one by."""
    if not rows_in(value):
        return value
    np = import_module("numpy")
    shape = (len(value),) if isinstance(value, list | tuple) else tuple(value.shape)
    if np.prod(shape) <= MOST_ENTRIES:
        return value
    if hasattr(value, "columns"):
        return sys.modules["pandas"].DataFrame({name: _summary(value[name]) for name in value})
    if hasattr(value, "iloc") and value.index.dtype.kind != "i":
        value = value.sort_index()
    entries = np.asarray(value).ravel()
    step = len(entries) // ENTRIES_KEPT + 1
    # Of sizes, since a sum that should cancel to zero holds only rounding errors.
    total = np.nansum(np.abs(entries)) if entries.dtype.kind in "biuf" else None
    return {"shape": shape, "sum of sizes": total, f"one entry in {step}": entries[::step]}


def _summary(column: Any) -> dict[str, Any]:
    """The same whatever the order of the rows."""
    is_numeric = column.dtype.kind in "biuf"
    known = column.dropna().astype(float if is_numeric else str).sort_values().tolist()
    places = {"least": 0, "middle": len(known) // 2, "greatest": -1}
    return {
        "number of rows": len(column),
        "number missing": len(column) - len(known),
        "sum of sizes": sum(map(abs, known)) if is_numeric else None,
        "different texts": None if is_numeric else len(set(known)),
        **{name: known[place] if known else None for name, place in places.items()},
    }
