"""pandas' DataFrames and Series. Order counts only if the exercise says `in_order()`."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

Same = Callable[[Any, Any], bool]
Spell = Callable[[Any], str]  # writes out a plain value
MOST_NAMED = 8
ROWS_SHOWN, COLUMNS_SHOWN = 4, 12


class Table(NamedTuple):
    columns: list[Any] | None  # None for a Series, whose rows are bare values
    labels: list[Any]
    rows: list[Any]
    has_index: bool  # as against mere row numbers, which filtering and sorting leave behind
    is_ordered: bool = False

    def column(self, place: int) -> list[Any]:
        """By place, since two columns may have one name."""
        return self.rows if self.columns is None else [row[place] for row in self.rows]

    def sorted(self) -> "Table":
        """With its rows and columns in a standard order."""
        names, rows = self.columns, self.rows
        if names:
            places = sorted(range(len(names)), key=[*map(_order, names)].__getitem__)
            names, *rows = ([line[place] for place in places] for line in (names, *rows))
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


def difference(got: Any, expected: Any, same: Same) -> str:
    ours, theirs = Table(*got), Table(*expected)
    if (ours.columns is None) != (theirs.columns is None):
        return f"The result is {describe(ours)}, and should be {describe(theirs)}."
    found = _in_form(ours, theirs) or _in_values(ours, theirs, same)
    if found or not theirs.is_ordered:
        return found
    if ours.columns != theirs.columns:
        return f"The columns should come in the order {_listed(theirs.columns or [])}."
    is_in_order = same(ours.rows, theirs.rows) and (
        ours.labels == theirs.labels or not theirs.has_index
    )
    return "" if is_in_order else "The rows are right, but they are not in the right order."


# Each of the next few takes any value, and leaves alone what is not a table.


def table_in(value: Any) -> Table | None:
    return Table(*value["table"]) if type(value) is dict and "table" in value else None


def without_labels(value: Any) -> Any:
    """The values of a Series, which will do for a list."""
    return table.rows if (table := table_in(value)) and table.columns is None else value


def stands_for_series(got: Any, expected: Any, same: Same) -> bool:
    """Whether a plain list will do: it has the values of a Series whose labels are numbers."""
    table = table_in(expected)
    if not table or table.columns is not None or any(type(n) is not int for n in table.labels):
        return False
    is_by_position = table.sorted().labels == list(range(len(table.rows))) and not table.is_ordered
    return same(got, table.rows) or (is_by_position and same(got, table.sorted().rows))


def with_order_counted(value: Any) -> Any:
    if table := table_in(value):
        return {"table": list(table._replace(is_ordered=True))}
    return [*map(with_order_counted, value)] if isinstance(value, list) else value


def with_index_ignored(value: Any) -> Any:
    if (table := table_in(value)) and table.columns is not None:
        return {"table": list(table._replace(has_index=False, is_ordered=False))}
    return value


def standardised(value: Any, rounded: Callable[[Any], Any]) -> Any:
    """Rounded and sorted, so that tables which agree have one digest."""
    if not (table := table_in(value)):
        return value
    table = table._replace(rows=rounded(table.rows))
    return {"table": list(table if table.is_ordered else table.sorted())}


def as_code(table: Table, spell: Spell) -> str:
    index = f"index={spell(table.labels)}"
    if table.columns is None:
        return f"Series({spell(table.rows)}, {index})"
    return f"DataFrame({spell(table.rows)}, columns={spell(table.columns)}, {index})"


def as_grid(table: Table, spell: Spell) -> str:
    """Its first rows, in columns."""
    rows = [[row] if table.columns is None else row for row in table.rows[:ROWS_SHOWN]]
    heading = [] if table.columns is None else [["", *table.columns]]
    body = [[label, *row] for label, row in zip(table.labels, rows, strict=False)]
    cells = (line[0 if table.has_index else 1 : COLUMNS_SHOWN] for line in (*heading, *body))
    grid = [[(c if isinstance(c, str) else spell(c))[:24] for c in line] for line in cells]
    widths = [max(map(len, column)) for column in zip(*grid, strict=False)]
    more = [f"... {len(table.rows):,} rows in all"] * (len(table.rows) > ROWS_SHOWN)
    return "\n".join(["  ".join(map(str.rjust, line, widths)) for line in grid] + more)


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
    ours, theirs = ours._replace(has_index=theirs.has_index).sorted(), theirs.sorted()
    if same(ours.rows, theirs.rows) and same(ours.labels, theirs.labels):
        return ""
    for number, name in enumerate(theirs.columns or [None]):
        got, expected = ours.column(number), theirs.column(number)
        place = "The Series" if theirs.columns is None else f"Column `{name}`"
        if not theirs.has_index:
            # Rows were matched by their values, which another column may have spoilt.
            got, expected = sorted(got, key=_order), sorted(expected, key=_order)
        wrong = [i for i, pair in enumerate(zip(got, expected, strict=True)) if not same(*pair)]
        if not wrong:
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
