"""Compares the files that a build has made with those on disk, and writes what has changed.

Two machines draw different pixels and reach different last digits, so files are compared by
what they mean. A file that means the same is left alone, and building twice changes nothing.
"""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from perckit.checking.expectations.key import BESIDE_NOTEBOOK
from perclib.course.folder import paths_in, write_whole

NUMBER = re.compile(r"(-?\d+\.\d*(?:e[-+]?\d+)?)")
INVENTED_ID = re.compile(r"[0-9a-f]{8}")  # by nbformat, for a cell that had none
PRINTED_TOLERANCE = 1e-6
KEY_TOLERANCE = 1e-5  # some keys hold float32 results


def notebook_bytes(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


@dataclass
class Products:
    """The files that a build has made, by the paths where they belong."""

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
        # Here every digit counts, as it will for nbval and for a check with a tight tolerance.
        outdated, left_over = self._outdated(0.0), self._left_over()
        for path in outdated:
            write_whole(path, self.files[path])
        for path in left_over:
            path.unlink(missing_ok=True)
        return len(outdated) + len(left_over)

    def _outdated(self, tolerance: float) -> list[Path]:
        return [p for p, made in self.files.items() if not _is_up_to_date(p, made, tolerance)]

    def _left_over(self) -> list[Path]:
        return [p for f in self.folders for p in paths_in(f, self.ignored) if p not in self.files]


def same_outputs(a: NotebookNode, b: NotebookNode, tolerance: float = PRINTED_TOLERANCE) -> bool:
    """Whether two runs of a cell show the same, apart from pictures."""
    return _reads_alike(_outputs(a), _outputs(b), tolerance)


def _is_up_to_date(path: Path, made: bytes, tolerance: float) -> bool:
    """Whether the file on disk means the same as `made`."""
    if not path.is_file():
        return False
    if (stored := path.read_bytes()) == made:
        return True
    with suppress(ValueError, AttributeError, nbformat.ValidationError):
        if path.suffix == ".ipynb":
            old, new = (nbformat.reads(each.decode(), as_version=4) for each in (stored, made))
            pairs = zip(old.cells, new.cells, strict=True)
            return all(same_outputs(*pair, tolerance) for pair in pairs) and _text(old) == _text(
                new
            )
        if path.name == BESIDE_NOTEBOOK and tolerance:
            return _reads_alike(stored.decode(), made.decode(), KEY_TOLERANCE)
    return False


def _text(notebook: NotebookNode) -> NotebookNode:
    """The notebook, once it has lost its outputs and the ids that nobody chose."""
    for cell in notebook.cells:
        cell.pop("outputs", None)
        if INVENTED_ID.fullmatch(cell.get("id", "")):
            del cell["id"]
    return notebook


def _outputs(cell: NotebookNode) -> str:
    outputs = deepcopy(cell.get("outputs", []))
    for output in outputs:
        output.pop("traceback", None)
        output.get("metadata", {}).pop("image/png", None)  # its alt text may quote timings
        data = output.get("data", {})
        data.update({kind: "" for kind in data if kind.startswith("image/")})
    return json.dumps(outputs, sort_keys=True)


def _reads_alike(a: str, b: str, tolerance: float) -> bool:
    """The same words, and decimal numbers within `tolerance`."""
    ours, theirs = NUMBER.split(a), NUMBER.split(b)
    if not tolerance or ours[::2] != theirs[::2]:
        return a == b
    return all(
        math.isclose(float(x), float(y), rel_tol=tolerance, abs_tol=tolerance)
        for x, y in zip(ours[1::2], theirs[1::2], strict=True)
    )
