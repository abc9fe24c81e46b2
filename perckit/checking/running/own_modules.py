"""Answers that a student writes in a .py file beside the notebook."""

import linecache
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from perckit.checking.running.observe import Namespace, silence


def home_of(name: str, namespace: Namespace) -> Namespace:
    """The variables of such a file, if one defines `name`, and otherwise `namespace` itself."""
    module = sys.modules.get(getattr(namespace.get(name), "__module__", ""))
    variables = getattr(module, "__dict__", {})
    is_beside = Path.cwd() in Path(variables.get("__file__") or "/").parents
    is_another = variables.get("__name__") not in ("__main__", namespace.get("__name__"))
    return variables if is_beside and is_another and name in variables else namespace


def as_saved(names: Sequence[str], namespace: Namespace) -> Namespace:
    """`namespace` or, if the answer is in such a file, the variables that the file now makes.

    The kernel may hold an older version, and IPython's autoreload loses the line numbers.
    """
    if (home := home_of(names[0], namespace)) is namespace:
        return namespace
    fresh: dict[str, Any] = {name: namespace[name] for name in names if name in namespace}
    fresh |= {name: home[name] for name in ("__name__", "__package__", "__file__")}
    linecache.checkcache(file := home["__file__"])
    with silence():
        exec(compile(Path(file).read_bytes(), file, "exec", dont_inherit=True), fresh)
    return fresh
