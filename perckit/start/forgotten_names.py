"""Explains a NameError that comes of reopening a notebook and not running its cells again."""

from typing import Any

from perckit.checking.output.render import note_bundle, show
from perckit.checking.reading.statements import binds
from perckit.open_notebook import cells, in_colab, ipython


def how_to_go_on() -> str:
    return "Runtime → Run before" if in_colab() else "Run → Run All Above Selected Cell"


def explain_forgotten_names() -> None:
    """From now on, say what to do about a NameError that is due to a cell not run."""
    if shell := ipython():
        shell.events.register("post_run_cell", _explain)


def _explain(result: Any) -> None:
    error = getattr(result, "error_in_exec", None)
    if isinstance(error, NameError) and _is_forgotten(error, ipython().user_ns):
        title = f"`{error.name}` comes from a cell that has not run since Python last started"
        advice = f"Your answers are safe. Click this cell and choose {how_to_go_on()}."
        stop = "If that stops at an unfinished exercise, go on from there with Shift+Enter."
        show(note_bundle(title, advice, "Then run this cell again. " + stop))


def _is_forgotten(error: NameError, namespace: dict[str, Any]) -> bool:
    """Whether a cell above the one that failed, and not yet run, makes that name."""
    if isinstance(error, UnboundLocalError):
        return False
    *earlier, failed = [source.strip() for source in namespace["_ih"]]
    code = [cell.source.strip() for cell in cells(namespace) if cell.kind == "code"]
    above = code[: code.index(failed)] if failed in code else code
    return any(error.name in binds(source) for source in above if source not in earlier)
