"""The templates. Whatever is not already `Markup` is escaped."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from perckit.checking.output.render import words_html
from perclib.report.mark_kinds import MarkKind, mark_kind
from perclib.report.prose import code_html, displayable, excerpt, marker_html

_environment = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals["MarkKind"] = MarkKind
_environment.filters |= {
    "code": code_html,
    "markdown": marker_html,
    "excerpt": excerpt,
    "number": lambda value: f"{round(value, 2):g}",
    "phrase": lambda name: name.replace("-", " ").capitalize(),
    "mark_kind": mark_kind,
    "displayable": displayable,
    # What a whole group was told: the line is one student's.
    "told": lambda verdict: verdict.message.partition(" One change on ")[0],
    "words": lambda text: Markup(words_html(displayable(text))),
}


def render(template: str, **values: object) -> str:
    # A name or a note may hold half of a character, which no file can.
    return _environment.get_template(template).render(values).encode(errors="replace").decode()
