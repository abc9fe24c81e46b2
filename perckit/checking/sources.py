"""Run text as a notebook would, so that tracebacks and the edit search can read its lines."""

import linecache
from typing import Any

from perckit.checking.values import digest


def run_as_cell(source: str, namespace: dict[str, Any]) -> None:
    name = f"<cell-{digest(source)}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    exec(compile(source, name, "exec", dont_inherit=True), namespace)
