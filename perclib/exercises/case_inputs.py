"""Writes the inputs of a case as Python, which builds fresh copies wherever the case runs."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Tensor:
    """An input that a case builds as a torch tensor."""

    values: object
    dtype: str = "float32"


def as_code(value: object) -> str:
    if isinstance(value, Tensor):
        return f"torch.tensor({np.asarray(value.values).tolist()!r}, dtype=torch.{value.dtype})"
    if isinstance(value, np.ndarray):
        return f"np.array({value.tolist()!r})"
    if hasattr(value, "iloc"):
        return _table(value)
    return repr(value.item() if isinstance(value, np.generic) else value)


def _table(table: Any) -> str:
    def column(values: Any) -> str:
        if values.dtype.kind == "M":
            return f"pd.to_datetime({[None if v != v else str(v) for v in values]!r})"
        entries = (
            "np.nan" if missing else re.sub(r"^(-?)inf$", r"\1np.inf", repr(entry))
            for entry, missing in zip(values.tolist(), values.isna().tolist(), strict=True)
        )
        return f"[{', '.join(entries)}]"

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
    return f"pd.{'Series' if table.ndim == 1 else 'DataFrame'}({', '.join(arguments)})"
