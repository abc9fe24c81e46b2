"""Explains a NameError that comes of reopening a notebook and not running its cells again."""

import re
import sys
from typing import Any

from perckit.open_notebook import cells, in_colab


def how_to_go_on() -> str:
    return "Runtime → Run before" if in_colab() else "Run → Run All Above Selected Cell"


def explain_forgotten_names() -> None:
    """From now on, say what to do about a NameError that is due to a cell not run."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None

    def explain(result: Any) -> None:
        error = getattr(result, "error_in_exec", None)
        if shell and isinstance(error, NameError) and _is_forgotten(error, shell.user_ns):
            from perckit.checking.output.render import note_bundle, show

            title = f"`{error.name}` comes from a cell that has not run since Python last started"
            advice = f"Your answers are safe. Click this cell and choose {how_to_go_on()}."
            stop = "If that stops at an unfinished exercise, go on from there with Shift+Enter."
            show(note_bundle(title, advice, "Then run this cell again. " + stop))

    if shell:
        shell.events.register("post_run_cell", explain)


def _is_forgotten(error: NameError, namespace: dict[str, Any]) -> bool:
    """Whether a cell above the one that failed, and not yet run, makes that name."""
    if not error.name or isinstance(error, UnboundLocalError):
        return False
    *earlier, failed = [source.strip() for source in namespace["_ih"]]
    code = [cell.source.strip() for cell in cells(namespace) if cell.kind == "code"]
    above = code[: code.index(failed)] if failed in code else code
    name = re.escape(error.name)
    makes = re.compile(
        rf"^(?:(?:def|class) {name}\b|(?:from \S+ )?import (?:\([^)]*|.*)\b{name}\b"
        rf"|(?:\w+, )*{name}(?:, \w+)* = )",
        re.MULTILINE,
    )
    return any(makes.search(source) for source in above if source not in earlier)
