"""Shows a replay as nested `<details>`, for the notebook and for the feedback page.

JupyterLab strips scripts, style sheets and the names of radio buttons from a notebook that it does
not trust, but keeps these and their inline styles. A student's text stands in `<code>`, where no
formula is typeset.
"""

from html import escape

from perckit.checking.output.render import CODE, LOOKS, words_html
from perckit.checking.replay.recording import Replay, has_note
from perckit.checking.replay.tracing import Event

GUIDE = (
    "Each row is a line as it ran, with the variables that it changed. Open a row to see all your "
    "variables, or the passes of a loop. Tab moves to the next row, and Space opens it."
)
MARKED = " A ✗ marks where the fault shows. Its cause may lie earlier."
RULE = "1px solid rgba(128,128,128,0.35)"
SUMMARY = "cursor:pointer;color:inherit;font-size:1em;padding:0.25em 0"
ROW = "display:inline-flex;flex-wrap:wrap;width:92%;vertical-align:top"
COLUMN = "flex-grow:1;flex-basis:20em;padding-right:1em"
TEXT = "white-space:pre-wrap;overflow-wrap:break-word;background:none;color:inherit;padding:0"
NOTE = (
    f"width:100%;margin:0.2em 0;padding:0.1em 0.5em;border-left:3px solid {LOOKS['wrong'][1]};"
    "background-color:rgba(213,94,0,0.12)"
)


def replay_html(replay: Replay, *, with_case: bool = False, remark: str = "") -> str:
    """`with_case` repeats the case, for where it does not stand just above."""
    guide = GUIDE + MARKED * any(map(has_note, replay.calls))
    case = f'<div>{words_html(replay.about)}:</div><pre style="{CODE}">{escape(replay.code)}</pre>'
    calls = "".join(_event(call, {}, is_open=call is replay.calls[-1]) for call in replay.calls)
    return (
        f'<details style="margin:0.4em 0"><summary style="{SUMMARY}">'
        f"<strong>Step through your code on {'a failing' if with_case else 'this'} case</strong>"
        f'</summary><div style="margin:0.3em 0">{escape(remark)} {guide}</div>'
        f"{case * with_case}{calls}</details>"
    )


def _event(event: Event, variables: dict[str, str], *, is_open: bool = False) -> str:
    variables = {} if event.kind == "call" else variables
    variables |= event.changes
    body = "".join(_event(each, variables) for each in event.inside)
    if event.kind in ("line", "gap") or not body:
        listed = _code(_listed(variables)) or "none"
        body += f'<div style="padding:0.3em 0">Your variables after this:<br>{listed}</div>'
    title = {
        "call": f"In {_code(event.text)}",
        "pass": escape(event.text),
        "gap": f"<em>{escape(event.text)}</em>",
    }.get(event.kind) or f"{_code(f'{event.line:>2}  ')}<strong>{_code(event.text)}</strong>"
    effects = "\n".join(filter(None, [_listed(event.changes), event.outcome]))
    note = f'<span style="{NOTE}">✗ {words_html(event.note)}</span>' if event.note else ""
    is_open = is_open or any(map(has_note, event.inside))
    return (
        f'<details{" open" * is_open} style="border-top:{RULE}"><summary style="{SUMMARY}">'
        f'<span style="{ROW}"><span style="{COLUMN}">{title}</span> '
        f'<span style="{COLUMN}">{_code(effects)}</span> {note}</span></summary>'
        f'<div style="margin-left:0.3em;padding-left:0.8em;border-left:{RULE}">{body}</div>'
        "</details>"
    )


def _listed(variables: dict[str, str]) -> str:
    return "\n".join(f"{name} = {value}" for name, value in variables.items())


def _code(text: str) -> str:
    return f'<code style="{TEXT}">{escape(text)}</code>' if text else ""
