"""Finds a notebook's keys, which are released in a file beside it."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from perckit.checking.expectations.key import BESIDE_NOTEBOOK, Key, loads

# A bundle puts its keys here too, since a notebook is uploaded to Colab alone.
INSTALLED = Path(__file__).parents[2] / "keys"
CLONE = Path(__file__).parents[3]  # a course's repository, if perckit is installed from one
NO_KEYS = (
    f"The checks of this assignment were not found. Put its {BESIDE_NOTEBOOK} beside this "
    "notebook: it is in the zip that your course handed out."
)


def public_keys(namespace: Mapping[str, Any] | None = None) -> dict[str, Key]:
    """The keys of the notebook whose variables are `namespace`, by exercise."""
    variables = namespace or {}
    # IPython's `_dh` begins with the notebook's folder, wherever the student has moved since.
    for folder in (*variables.get("_dh", [])[:1], Path.cwd()):
        if (file := Path(folder, BESIDE_NOTEBOOK)).is_file():
            return _parsed(file.read_bytes())
    has_run = {line.strip() for cell in variables.get("_ih", []) for line in cell.splitlines()}

    def resemblance(keys: dict[str, Key]) -> tuple[int, int]:
        given = {line.strip() for key in keys.values() for line in key.stub.splitlines()}
        return len(given & has_run), sum(key.names[0] in variables for key in keys.values())

    # Two assignments may use one name, and a lone notebook cannot say which it belongs to.
    files = [*INSTALLED.glob("*.json"), *CLONE.glob(f"release/*/{BESIDE_NOTEBOOK}")]
    installed = [_parsed(file.read_bytes()) for file in sorted(files)]
    return {name: keys[name] for keys in sorted(installed, key=resemblance) for name in keys}


@lru_cache(maxsize=64)
def _parsed(content: bytes) -> dict[str, Key]:
    return {key.name: key for key in loads(content)}
