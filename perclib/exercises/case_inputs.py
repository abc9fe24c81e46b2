"""Writes the inputs of a case as Python, which builds fresh copies wherever the case runs."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

IMPLIED = re.compile("int64|float64|bool$|object|str$|datetime")  # by a column's entries


@dataclass(frozen=True)
class Tensor:
    """An input that a case builds as a torch tensor."""

    values: object
    dtype: str = "float32"


def as_code(value: object) -> str:
    """Like `repr`, but what it writes can be run."""
    if isinstance(value, Tensor):
        entries = as_code(np.asarray(value.values).tolist())
        return f"torch.tensor({entries}, dtype=torch.{value.dtype})"
    if isinstance(value, np.ndarray):
        return _array(value)
    if isinstance(value, np.number) and np.array(value.item()).dtype != value.dtype:
        return f"np.{value.dtype.name}({as_code(value.item())})"
    if hasattr(value, "iloc"):
        return _table(value)
    if isinstance(value, float | np.floating) and not math.isfinite(value):
        return f"{'-' if value < 0 else ''}np.{abs(value)}"
    if type(value) is list:
        return f"[{', '.join(map(as_code, value))}]"
    if type(value) is tuple:
        return f"({', '.join(map(as_code, value))}{',' if len(value) == 1 else ''})"
    if type(value) is dict:
        return f"{{{', '.join(f'{key!r}: {as_code(item)}' for key, item in value.items())}}}"
    return repr(value.item() if isinstance(value, np.generic) else value)


def _array(array: np.ndarray[Any, Any]) -> str:
    """Its dtype and its shape are written out only where the entries do not imply them."""
    if not array.size and array.ndim > 1:
        return f"np.zeros({array.shape}, dtype={str(array.dtype)!r})"
    plain = {"M": str, "m": int}.get(array.dtype.kind)
    entries = (array.astype(plain) if plain else array).tolist()
    is_implied = array.dtype.kind != "O" and np.array(entries).dtype == array.dtype
    return f"np.array({as_code(entries)}{f', dtype={str(array.dtype)!r}' * (not is_implied)})"


def _table(table: Any) -> str:
    def column(values: Any) -> str:
        if values.dtype.kind == "M":
            return f"pd.to_datetime({[None if v != v else str(v) for v in values]!r})"
        entries = zip(values.tolist(), values.isna().tolist(), strict=True)
        return as_code([math.nan if is_missing else entry for entry, is_missing in entries])

    if table.ndim == 1:
        arguments = [column(table)] + [f"name={table.name!r}"] * (table.name is not None)
    else:
        arguments = [f"{{{', '.join(f'{name!r}: {column(table[name])}' for name in table)}}}"]
    if (index := table.index).nlevels > 1:
        arguments += [
            f"index=pd.MultiIndex.from_tuples({index.tolist()!r}, names={[*index.names]})"
        ]
    elif index.name is not None or index.tolist() != list(range(len(table))):
        arguments += [f"index=pd.Index({column(index)}, name={index.name!r})"]
    dtypes = {None: table.dtype} if table.ndim == 1 else dict(table.dtypes)
    casts = {name: str(each) for name, each in dtypes.items() if not IMPLIED.match(str(each))}
    cast = f".astype({casts.get(None, casts)!r})" * bool(casts)
    return f"pd.{'Series' if table.ndim == 1 else 'DataFrame'}({', '.join(arguments)}){cast}"
