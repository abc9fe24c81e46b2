"""Shows verdicts and notes, as text and as HTML that suits a light or a dark page."""

import re
import sys
from html import escape
from textwrap import indent
from typing import Any

from perckit.checking.judging.verdict import Verdict

Bundle = dict[str, str]  # one output, by MIME type

# The symbol and the headline carry the meaning; colour only repeats it.
LOOKS = {
    "right": ("✓", "#009e73"),
    "wrong": ("✗", "#d55e00"),
    "not-attempted": ("○", "#888888"),
    "note": ("", "#56b4e9"),
}
CODE = (
    "margin:0.3em 0;padding:0.4em 0.6em;white-space:pre-wrap;color:inherit;"
    "background-color:rgba(128,128,128,0.12)"
)


def verdict_bundle(verdict: Verdict, *, offer_hint: bool = True, replay: str = "") -> Bundle:
    """The verdict as {"text/plain": ..., "text/html": ...}. `replay` is HTML, for the second."""
    blocks: list[tuple[str, str]] = []
    if shown := verdict.evidence:
        blocks += [("words", f"{shown.about}:"), ("code", shown.code)]
        results = f"got:      {shown.got}" + f"\nexpected: {shown.expected}" * bool(shown.expected)
        if shown.got != shown.expected:  # two plots may differ only in what the message says
            blocks.append(("code", results))
        if shown.line:
            blocks += [("words", f"It stopped in {shown.where}:"), ("code", shown.line)]
    if verdict.message:
        blocks.append(("words", verdict.message))
    if verdict.source and not (shown and shown.line == verdict.source):
        blocks.append(("code", f"{verdict.line}  {verdict.source}"))
    if offer_hint and verdict.status != "right":
        blocks.append(("words", f'`hint("{verdict.cause or verdict.name}")` gives a nudge.'))
    return _bundle(verdict.status, headline(verdict), blocks, replay)


def headline(verdict: Verdict) -> str:
    if verdict.status == "not-attempted":
        return f"{verdict.name}: not attempted yet"
    if verdict.status == "right" and verdict.finding:
        return f"{verdict.name}: {verdict.finding}"
    if verdict.cause:
        return f"{verdict.name}: waits for {verdict.cause}"
    if verdict.finding and not verdict.evidence and not verdict.passed:
        return f"{verdict.name}: not yet ({verdict.finding})"
    word = "right" if verdict.status == "right" else "not yet"
    return f"{verdict.name}: {word} ({verdict.passed} of {verdict.total} cases pass)"


def note_bundle(title: str, *paragraphs: str) -> Bundle:
    return _bundle("note", title, [("words", paragraph) for paragraph in paragraphs])


def show(bundle: Bundle, metadata: dict[str, Any] | None = None) -> None:
    """Rich output in a notebook, a print anywhere else."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        sys.modules["IPython.display"].display(bundle, raw=True, metadata=metadata)
    else:
        print(bundle["text/plain"])


def words_html(text: str) -> str:
    """Escaped, with `backticks` turned into code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _bundle(look: str, title: str, blocks: list[tuple[str, str]], more: str = "") -> Bundle:
    symbol, colour = LOOKS[look]
    text = [indent(body, "    ") if kind == "code" else body for kind, body in blocks]
    html = [
        f'<pre style="{CODE}">{escape(body)}</pre>'
        if kind == "code"
        else f'<div style="margin-top:0.4em">{words_html(body)}</div>'
        for kind, body in blocks
    ]
    return {
        "text/plain": "\n".join([title, *text]),
        "text/html": f'<div style="border-left:4px solid {colour};padding:0.3em 0.8em">'
        f"<strong>{words_html(f'{symbol} {title}'.lstrip())}</strong>{''.join(html)}{more}</div>",
    }
