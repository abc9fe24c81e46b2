"""Where a notebook's keys are found. A name such as "predict" belongs to its assignment."""

import json
import zlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from perckit.checking.key import BESIDE_NOTEBOOK, Key, dumps, loads

INSTALLED = Path(__file__).parent.parent / "keys"
NO_KEYS = (
    f"The checks of this assignment were not found. Put its {BESIDE_NOTEBOOK} beside this "
    "notebook, or install the zip that your course handed out with it."
)


class KeyFile(NamedTuple):
    keys: dict[str, Key]
    lines: set[str]  # a checksum of each line of code in the released notebooks


def key_file_text(keys: Iterable[Key], released_code: Iterable[str]) -> str:
    lines = json.dumps(" ".join(sorted(_checksums(released_code))))
    return f'{{"lines": {lines},\n{dumps(keys).removeprefix("{")}'


def public_keys(namespace: Mapping[str, Any] | None = None) -> dict[str, Key]:
    """The keys of the notebook whose variables are `namespace`.

    Those beside it come first. Of the installed ones, those of the assignment that it most
    resembles do, since a notebook that was uploaded alone cannot say where it came from.
    """
    variables = namespace or {}
    # IPython's `_dh` begins with the notebook's folder, wherever the student has moved since.
    folders = [*map(Path, variables.get("_dh", [])[:1]), Path.cwd()]
    beside = [_read(file) for folder in folders for file in folder.glob(BESIDE_NOTEBOOK)]
    has_run = _checksums(variables.get("_ih", []))

    def resemblance(file: KeyFile) -> tuple[int, int]:
        return len(file.lines & has_run), sum(k.names[0] in variables for k in file.keys.values())

    installed = sorted(map(_read, sorted(INSTALLED.glob("*.json"))), key=resemblance, reverse=True)
    found: dict[str, Key] = {}
    for file in (*beside, *installed):
        found |= {name: key for name, key in file.keys.items() if name not in found}
    return found


def _checksums(cells: Iterable[str]) -> set[str]:
    lines = {line.strip() for cell in cells for line in cell.splitlines()} - {""}
    return {f"{zlib.crc32(line.encode(errors='replace')):08x}" for line in lines}


def _read(file: Path) -> KeyFile:
    return _parsed(file.read_bytes())


@lru_cache(maxsize=64)
def _parsed(content: bytes) -> KeyFile:
    lines = json.loads(content).get("lines", "").split()
    return KeyFile({key.name: key for key in loads(content)}, set(lines))
