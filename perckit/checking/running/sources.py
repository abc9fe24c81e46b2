"""Runs text as a notebook would, so that tracebacks and the edit search can read its lines."""

import linecache
from typing import Any

from perckit.checking.results.values import digest


def cell_file(source: str) -> str:
    """The name to compile `source` under."""
    name = f"<cell-{digest(source)}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    return name


def run_as_cell(source: str, namespace: dict[str, Any]) -> None:
    exec(compile(source, cell_file(source), "exec", dont_inherit=True), namespace)
