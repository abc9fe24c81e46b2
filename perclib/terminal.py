"""What the commands print. Students' text is never read as markup."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from rich.console import Console

Item = TypeVar("Item")


def _console(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 160
    return console


def _printable(text: object) -> str:
    return "".join(c if c.isprintable() or c == "\n" else " " for c in str(text))


def say(text: str) -> None:
    _console().print(_printable(text), soft_wrap=True)


def warn(text: str) -> None:
    _console(stderr=True).print(_printable(text), soft_wrap=True)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*map(_printable, row))
    _console().print(table)


def progress(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    """`items`, with a bar and the time left on standard error."""
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=_console(stderr=True), refresh_per_second=2) as bar:
        yield from bar.track(items, total=total, description=description)


def some_of(names: Sequence[str], most: int = 20) -> str:
    """A list that stays short in a large class."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
