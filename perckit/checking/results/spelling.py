"""Writes out a result, or its form, for a student to read."""

from decimal import Decimal

from perckit.checking import kinds
from perckit.checking.kinds import tables
from perckit.checking.results.compare import agree
from perckit.checking.results.values import Value, number, shape

MOST_SHOWN = 12
LONGEST_SHOWN = 400
FORMS = {
    "text": "text",
    "bytes": "bytes",
    "dict": "a dict",
    "set": "a set",
    "sparse": "a sparse matrix",
    "time": "a date or time",
    "named": "a named value",
}


def outline(value: Value) -> str:
    """The form of `value` in words, with none of its content."""
    if (found := shape(value)) is not None:
        return f"shape {found}" if found else "a single number"
    match value:
        case list():
            parts = ", ".join(outline(entry) for entry in value[:4])
            return f"{len(value)} things ({parts}{', ...' if len(value) > 4 else ''})"
        case {"record": [name, _]}:
            return _cut(f"a {name}")
        case dict() if kinds.kind_of(value):
            return _cut(kinds.describe(value))
        case dict() if form := FORMS.get(*value):
            return form
    return "text" if isinstance(value, str) else spell(value)


def spell(value: Value) -> str:
    """`value` as a student would type it, cut short if it is long."""
    match value:
        case list():
            ragged = shape(value) is None and any(isinstance(entry, list) for entry in value)
            return f"({_listed(value)})" if ragged else f"[{_listed(value)}]"
        case float():
            return f"{round(value, 12) + 0.0:.{8 if value % 1 else 15}g}"
        case {"dict": pairs}:
            return f"{{{_listed(pairs, '{}: {}')}}}"
        case {"set": items}:
            return f"{{{_listed(items)}}}" if items else "set()"
        case {"record": [name, fields]}:
            return _cut(f"{name}({spell(fields)})")
        case _ if table := tables.table_in(value):
            return tables.as_code(table, spell)
        case {"sparse": [size, rows, columns, entries]}:
            places = f"({spell(rows)}, {spell(columns)})"
            return f"coo_array(({spell(entries)}, {places}), shape={spell(size)})"
        case {"text": [start, length, _]}:
            return f"{spell(start)} ({length:,} characters)"
        case {"bytes": text}:
            return f"b{spell(text)}"
        case {"fraction": [top, bottom]}:
            return f"{spell(top)}/{spell(bottom)}"
        case {"integer": digits}:
            return _cut(str(Decimal(number(value)))) if len(digits) < 5000 else "a huge number"
        case {"complex": _}:
            return f"{number(value):.8g}"
        case dict() if kinds.kind_of(value):
            return outline(value)
        case dict():
            return _cut(str(*value.values()))
    return _cut(repr(value))


def display(value: Value) -> str:
    """As `spell`, but on several lines if that is clearer, to follow the label "expected: "."""
    text = tables.as_grid(table, spell) if (table := tables.table_in(value)) else spell(value)
    return text.replace("\n", "\n" + " " * len("expected: "))


def first_difference(got: Value, expected: Value, tolerance: float, path: str = "") -> str:
    """Where two values part, for when their spellings are cut too short to show it."""
    inner: list[tuple[str, Value, Value]] = []
    match got, expected:
        case list(), list() if len(got) == len(expected):
            inner = [(f"[{i}]", got[i], item) for i, item in enumerate(expected)]
        case {"dict": ours}, {"dict": theirs}:
            ours, theirs = ({spell(key): item for key, item in pairs} for pairs in (ours, theirs))
            for key in sorted(ours.keys() ^ theirs.keys()):
                return f"{path}[{key}] is {'missing' if key in theirs else 'not expected'}"
            inner = [(f"[{key}]", ours[key], item) for key, item in theirs.items()]
        case {"bytes": ours}, {"bytes": theirs}:
            inner = [("", ours, theirs)]
        case _ if kinds.kind_of(expected):
            return ""  # it has a sentence of its own
        case (str(ours) | {"text": [ours, _, _]}, str(theirs) | {"text": [theirs, _, _]}):
            differing = (i for i in range(len(theirs) + 1) if ours[i : i + 1] != theirs[i : i + 1])
            if (i := next(differing, None)) is None:
                return f"{path or 'the text'} differs after its first {len(ours):,} characters"
            return f"{path}[{i}:] begins {ours[i : i + 20]!r}, not {theirs[i : i + 20]!r}"
    for step, a, b in inner:
        if not agree(a, b, tolerance):
            return first_difference(a, b, tolerance, path + step)
    return f"{path} is {spell(got)}, not {spell(expected)}" if path else ""


def _listed(items: list[Value], form: str = "") -> str:
    shown = [form.format(*map(spell, item)) if form else spell(item) for item in items[:MOST_SHOWN]]
    return _cut(", ".join(shown + ["..."] * (len(items) > MOST_SHOWN)))


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_SHOWN else f"{text[: LONGEST_SHOWN - 40]} ... {text[-40:]}"
