"""Reads the notebook that this kernel serves, of which a kernel sees only the cells it runs."""

import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

SECONDS_FOR_COLAB = 10


@dataclass(frozen=True)
class SavedCell:
    kind: str  # "code", "markdown" or "raw"
    source: str
    flags: Mapping[str, Any]  # nbgrader's


def in_colab() -> bool:
    return "google.colab" in sys.modules


def someone_is_watching() -> bool:
    """A front end that can answer `input()` has a person behind it; batch runners cannot."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    kernel = getattr(shell, "kernel", None)
    return bool(kernel and kernel.get_parent().get("content", {}).get("allow_stdin"))


def notebook_file(namespace: Mapping[str, Any]) -> Path | None:
    """As Jupyter or VS Code names it. Failing that, as after a rename, the last one saved."""
    for variable in ("__vsc_ipynb_file__", "__session__"):
        if (named := Path(namespace.get(variable, ""))).suffix == ".ipynb" and named.is_file():
            return named
    folder = Path(namespace.get("_dh", ["."])[0])
    return max(folder.glob("*.ipynb"), key=lambda file: file.stat().st_mtime, default=None)


def colab_notebook() -> Any:
    """The open notebook's JSON. The request is not a documented one, so it may fail in any way."""
    ask = import_module("google.colab._message").blocking_request
    return ask("get_ipynb", timeout_sec=SECONDS_FOR_COLAB)["ipynb"]


def cells(namespace: Mapping[str, Any]) -> list[SavedCell]:
    """As last saved, or in Colab as they stand. None at all if the notebook cannot be read."""
    with suppress(Exception):
        if in_colab():
            return _cells_of(colab_notebook())
        if file := notebook_file(namespace):
            return _cells_of(json.loads(file.read_bytes()))
    return []


def _cells_of(notebook: Mapping[str, Any]) -> list[SavedCell]:
    return [
        SavedCell(cell["cell_type"], "".join(cell["source"]), cell["metadata"].get("nbgrader", {}))
        for cell in notebook["cells"]
    ]
