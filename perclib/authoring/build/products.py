"""The files that a build has made, set against those on disk.

Two machines draw different pixels and reach different last digits, so files are compared by
what they mean. A file that means the same is left alone, and building twice changes nothing.
"""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import find_all_files

from perckit.checking.key import BESIDE_NOTEBOOK

NUMBER = re.compile(r"(-?\d+\.\d*(?:e[-+]?\d+)?)")
INVENTED_ID = re.compile(r"[0-9a-f]{8}")  # by nbformat, for a cell that had none
PRINTED_TOLERANCE = 1e-6
KEY_TOLERANCE = 1e-5  # some keys hold float32 results


def notebook_bytes(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


@dataclass
class Products:
    ignored: list[str]  # nbgrader's patterns for litter
    files: dict[Path, bytes] = field(default_factory=dict)
    folders: list[Path] = field(default_factory=list)  # these should hold nothing else

    def add_folder(self, folder: Path, files: Mapping[str, bytes]) -> None:
        self.folders.append(folder)
        self.files |= {folder / name: content for name, content in files.items()}

    def stale(self) -> list[Path]:
        return [*self._outdated(PRINTED_TOLERANCE), *self._left_over()]

    def write(self) -> int:
        """Bring the disk up to date, and count the files that this changed."""
        # Here every printed digit counts, as it will for nbval on this machine.
        outdated, left_over = self._outdated(0.0), self._left_over()
        for path in outdated:
            path.parent.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_name(f".{path.name}.part")
            unfinished.write_bytes(self.files[path])
            unfinished.replace(path)
        for path in left_over:
            path.unlink(missing_ok=True)
        return len(outdated) + len(left_over)

    def _outdated(self, tolerance: float) -> list[Path]:
        return [path for path, made in self.files.items() if not _holds(path, made, tolerance)]

    def _left_over(self) -> list[Path]:
        found = (file for f in self.folders for file in find_all_files(str(f), self.ignored))
        return [path for path in map(Path, found) if path not in self.files]


def _holds(path: Path, made: bytes, tolerance: float) -> bool:
    if not path.is_file():
        return False
    if (stored := path.read_bytes()) == made:
        return True
    try:
        if path.suffix == ".ipynb":
            (cells, outputs), (new_cells, new_outputs) = _meaning(stored), _meaning(made)
            return cells == new_cells and _reads_alike(outputs, new_outputs, tolerance)
        if path.name == BESIDE_NOTEBOOK:
            return _reads_alike(stored.decode(), made.decode(), KEY_TOLERANCE)
    except (ValueError, AttributeError, nbformat.ValidationError):
        return False
    return False


def _meaning(content: bytes) -> tuple[NotebookNode, str]:
    """A notebook without its outputs, and the outputs without their pictures."""
    notebook = nbformat.reads(content.decode(), as_version=4)
    outputs = [cell.pop("outputs", []) for cell in notebook.cells]
    for cell, shown in zip(notebook.cells, outputs, strict=True):
        if INVENTED_ID.fullmatch(cell.get("id", "")):
            del cell["id"]
        for output in shown:
            output.pop("traceback", None)
            output.get("metadata", {}).pop("image/png", None)  # its alt text may quote timings
            data = output.get("data", {})
            data.update({kind: "" for kind in data if kind.startswith("image/")})
    return notebook, json.dumps(outputs, sort_keys=True)


def _reads_alike(a: str, b: str, tolerance: float) -> bool:
    """The same words, and decimal numbers within `tolerance`."""
    ours, theirs = NUMBER.split(a), NUMBER.split(b)
    if not tolerance or ours[::2] != theirs[::2]:
        return a == b
    return all(
        math.isclose(float(x), float(y), rel_tol=tolerance, abs_tol=tolerance)
        for x, y in zip(ours[1::2], theirs[1::2], strict=True)
    )
