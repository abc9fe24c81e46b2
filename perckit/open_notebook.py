"""Reads the notebook that this kernel serves, of which a kernel sees only the cells it runs."""

import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import md5
from importlib import import_module
from pathlib import Path
from typing import Any

SECONDS_FOR_COLAB = 10


@dataclass(frozen=True)
class SavedCell:
    kind: str  # "code", "markdown" or "raw"
    source: str
    flags: Mapping[str, Any]  # nbgrader's
    outputs: Sequence[Any] = ()

    @classmethod
    def of(cls, cell: Mapping[str, Any]) -> "SavedCell":
        flags = cell["metadata"].get("nbgrader", {})
        return cls(cell["cell_type"], "".join(cell["source"]), flags, cell.get("outputs", ()))

    def is_as_released(self) -> bool:
        """By the checksum that nbgrader stores in each cell that it grades or locks."""
        grade, solution = bool(self.flags.get("grade")), bool(self.flags.get("solution"))
        locked = not solution and (grade or bool(self.flags.get("locked")))
        fields = [self.source, self.kind, grade, solution, locked, self.flags.get("grade_id")]
        fields += [float(self.flags.get("points", 0))] * grade
        checksum = md5("".join(map(str, fields)).encode(errors="replace"), usedforsecurity=False)
        return bool(checksum.hexdigest() == self.flags.get("checksum"))


def in_colab() -> bool:
    return "google.colab" in sys.modules


def someone_is_watching() -> bool:
    """Whether a person runs this notebook: unlike a batch run, they can answer `input()`."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    kernel = getattr(shell, "kernel", None)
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
            return _cells_of(colab_notebook())
        if file := notebook_file(namespace):
            return _cells_of(json.loads(file.read_bytes()))
    return []


def _cells_of(notebook: Mapping[str, Any]) -> list[SavedCell]:
    return [SavedCell.of(cell) for cell in notebook["cells"]]
