"""pandas' DataFrames and Series. Order counts only if the exercise says `in_order()`."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

Same = Callable[[Any, Any], bool]
MOST_NAMED = 8


class Table(NamedTuple):
    columns: list[Any] | None  # None for a Series, whose rows are bare values
    labels: list[Any]
    rows: list[Any]
    has_index: bool  # as against mere row numbers, which filtering and sorting leave behind
    is_ordered: bool = False

    def column(self, name: Any) -> list[Any]:
        if self.columns is None:
            return self.rows
        place = self.columns.index(name)
        return [row[place] for row in self.rows]

    def sorted(self) -> "Table":
        """With its rows and columns in a standard order."""
        names = None if self.columns is None else sorted(self.columns, key=_order)
        rows = [*map(list, zip(*map(self.column, names), strict=True))] if names else self.rows
        labels = self.labels if self.has_index else [0] * len(rows)
        pairs = sorted(map(list, zip(labels, rows, strict=True)), key=_order)
        return Table(names, [p[0] for p in pairs], [p[1] for p in pairs], self.has_index)


def observe(item: Any) -> Table | None:
    pandas = sys.modules.get("pandas")
    if not pandas or not isinstance(item, pandas.DataFrame | pandas.Series):
        return None
    labels = item.index.tolist()
    is_numbered = item.index.name is None and all(type(label) is int for label in labels)
    if item.ndim == 1:
        is_list = is_numbered and labels == list(range(len(item)))
        return None if is_list else Table(None, labels, item.tolist(), True)
    columns = [item.iloc[:, j].tolist() for j in range(item.shape[1])]
    rows = [*zip(*columns, strict=True)] or [()] * len(item)
    return Table(item.columns.tolist(), labels, rows, not is_numbered)


def describe(content: Any) -> str:
    table = Table(*content)
    if table.columns is None:
        return f"a Series of {_count(len(table.rows), 'value')}"
    columns = _count(len(table.columns), "column")
    return f"a DataFrame of {_count(len(table.rows), 'row')} and {columns}"


def stands_for_series(got: Any, content: Any, same: Same) -> bool:
    """Whether a plain list will do: it has the values of a Series whose labels are numbers."""
    table = Table(*content)
    if table.columns is not None or not all(type(label) is int for label in table.labels):
        return False
    is_by_position = table.sorted().labels == list(range(len(table.rows))) and not table.is_ordered
    return same(got, table.rows) or (is_by_position and same(got, table.sorted().rows))


def difference(got: Any, expected: Any, same: Same) -> str:
    ours, theirs = Table(*got), Table(*expected)
    if (ours.columns is None) != (theirs.columns is None):
        return f"The result is {describe(ours)}, and should be {describe(theirs)}."
    found = _in_form(ours, theirs) or _in_values(
        ours._replace(has_index=theirs.has_index), theirs, same
    )
    if found or not theirs.is_ordered:
        return found
    if ours.columns != theirs.columns:
        return f"The columns should come in the order {_listed(theirs.columns or [])}."
    is_in_order = same(ours.rows, theirs.rows) and (
        ours.labels == theirs.labels or not theirs.has_index
    )
    return "" if is_in_order else "The rows are right, but they are not in the right order."


def _in_form(ours: Table, theirs: Table) -> str:
    have, wanted = ours.columns or [], theirs.columns or []
    if missing := [name for name in wanted if name not in have]:
        aside = " The index does not count as a column." * (ours.has_index and not theirs.has_index)
        return f"The table has no column {_listed(missing)}.{aside}"
    labels = {*map(repr, ours.labels)}
    lost = [label for label in theirs.labels if repr(label) not in labels] * theirs.has_index
    if lost and len(lost) == len(theirs.labels):
        return f"The index is not the one asked for. It should hold {_listed(lost)}."
    if len(have) != len(wanted):
        extra = _count(len(have) - len(wanted), "column")
        return f"The table has {extra} too many. It should have only {_listed(wanted)}."
    if lost:
        return f"There is no row labelled {_listed(lost)}."
    if len(ours.rows) != len(theirs.rows):
        return f"It has {_count(len(ours.rows), 'row')}, and should have {len(theirs.rows):,}."
    return ""


def _in_values(ours: Table, theirs: Table, same: Same) -> str:
    names = theirs.columns or [None]
    ours, theirs = ours.sorted(), theirs.sorted()
    if same(ours.rows, theirs.rows) and same(ours.labels, theirs.labels):
        return ""
    for name in names:
        got, expected = ours.column(name), theirs.column(name)
        place = "The Series" if theirs.columns is None else f"Column `{name}`"
        if not theirs.has_index:
            # Rows were matched by their values, which another column may have spoilt.
            got, expected = sorted(got, key=_order), sorted(expected, key=_order)
        if not (
            wrong := [
                i for i, pair in enumerate(zip(got, expected, strict=True)) if not same(*pair)
            ]
        ):
            continue
        if (held := _types(got)) != _types(expected):
            return f"{place} holds {held}, and should hold {_types(expected)}."
        if theirs.has_index:
            rows = f"the row{'s' * (len(wrong) > 1)} {_listed([theirs.labels[i] for i in wrong])}"
            return f"{place} is wrong in {rows}."
        return f"{place} does not hold the right values."
    return "Each column holds the right values, but they are not matched up in the right rows."


def _types(values: list[Any]) -> str:
    words = {bool: "numbers", int: "numbers", float: "numbers", str: "text", list: "lists"}
    found = {
        "missing values"
        if value is None or value != value
        else words.get(type(value)) or ("dates or times" if "time" in value else "other objects")
        for value in values
    }
    return " and ".join(sorted(found))


def _order(value: Any) -> tuple[Any, ...]:
    """A sort key. It rounds, so that two ways of working out one number sort alike."""
    if isinstance(value, list):
        return 2, [*map(_order, value)]
    is_number = isinstance(value, int | float) and value == value
    return (0, float(f"{value:.9g}")) if is_number else (1, str(value))


def _listed(names: list[Any]) -> str:
    plain = (next(iter(name.values())) if isinstance(name, dict) else name for name in names)
    shown = [f"`{name}`" for name in plain][:MOST_NAMED]
    return ", ".join(shown + ["..."] * (len(names) > MOST_NAMED))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
