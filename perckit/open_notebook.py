"""Reads the notebook that this kernel serves, of which a kernel sees only the cells it runs."""

import json
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from perckit.saved_cell import SavedCell

SECONDS_FOR_COLAB = 10
STARTED = time.time()


def in_colab() -> bool:
    return "google.colab" in sys.modules


def ipython() -> Any:
    """The running IPython shell, if there is one."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def someone_is_watching() -> bool:
    """Whether a person runs this notebook: unlike a batch run, they can answer `input()`."""
    kernel = getattr(ipython(), "kernel", None)
    return bool(kernel and kernel.get_parent().get("content", {}).get("allow_stdin"))


def notebook_file(namespace: Mapping[str, Any]) -> Path | None:
    """The file that Jupyter or VS Code names or, as after a rename, the last one saved."""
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
    """The cells as last saved, or in Colab as they stand. Empty if they cannot be read."""
    with suppress(Exception):
        if in_colab():
            return [*map(SavedCell.of, colab_notebook()["cells"])]
        if file := notebook_file(namespace):
            return [*map(SavedCell.of, json.loads(file.read_bytes())["cells"])]
    return []


def cells_saved_since_start(namespace: Mapping[str, Any]) -> list[SavedCell]:
    """The saved cells, or none if the file is older than this kernel."""
    with suppress(OSError):
        file = notebook_file(namespace)
        if file and not in_colab() and file.stat().st_mtime > STARTED:
            return cells(namespace)
    return []
