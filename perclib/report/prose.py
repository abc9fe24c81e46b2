"""Text, code and Markdown as HTML in which nothing runs and nothing is fetched."""

import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import lru_cache
from html import escape, unescape
from typing import Any
from urllib.parse import quote, unquote

import nh3
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from perclib.report.formulas import formula_html

# From the address of a picture to its data: URL, if it is at hand.
Pictures = Callable[[str], str | None]

LONGEST_TEXT = 50_000
AROUND = 2  # lines on each side in an excerpt
TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
DATA_URL = re.compile(r"data:image/(?:png|jpe?g|gif|webp|bmp|svg\+xml);base64,[A-Za-z0-9+/]+=*")
IMG_TAG = re.compile(r"<img\s[^<>]{1,1000}>", re.IGNORECASE)
PASTED_DEFINITION = re.compile(r"^(\[([^]\n]+)\]: *<?(pasted-picture-\d+)>?) *$", re.MULTILINE)
FORMULAS = {"math_inline": False, "math_inline_double": True, "math_block": True, "amsmath": True}


def displayable(text: str) -> str:
    """The text without terminal colours, and no longer than a person would read."""
    text = TERMINAL_CODE.sub("", text)
    if (excess := len(text) - LONGEST_TEXT) > 0:
        text = f"{text[:LONGEST_TEXT]}\n\n[{excess:,} more characters are not shown]"
    return text.encode(errors="replace").decode()


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


@lru_cache(maxsize=256)
def code_html(source: str) -> Markup:
    coloured = highlight(displayable(source), PythonLexer(), HtmlFormatter(nowrap=True))
    return Markup('<pre class="code" tabindex="0">{}</pre>').format(Markup(coloured))


def excerpt(answer: str, line: int) -> Markup:
    """The few lines of an answer around the one that a verdict points at."""
    lines = list(enumerate(answer.split("\n"), start=1))[max(line - 1 - AROUND, 0) : line + AROUND]
    plain, marked = Markup("  {:3}  {}"), Markup("<mark>→ {:3}  {}</mark>")
    rows = ((marked if n == line else plain).format(n, displayable(text)) for n, text in lines)
    return Markup('<pre class="code excerpt">{}</pre>').format(Markup("\n").join(rows))


def student_html(markdown: str, pictures: Pictures = lambda _: None) -> Markup:
    """A student's Markdown as HTML, with formulas and pictures. Tags and links show as typed."""
    pasted: dict[str, str] = {}

    def set_aside(picture: re.Match[str]) -> str:
        """Takes a pasted picture out of the text, so that its bytes do not count as length."""
        pasted[name := f"pasted-picture-{len(pasted) + 1}"] = picture[0]
        return name

    def url(address: str) -> str | None:
        return pasted.get(address) or pictures(address)

    def as_markdown(tag: re.Match[str]) -> str:
        image = BeautifulSoup(tag[0], "html.parser").img
        address, words = (str(image.get(name, "")) if image else "" for name in ("src", "alt"))
        words = re.sub(r"[][\\\s]+", " ", words)
        address = quote(unquote(address), safe=":/")
        return f"![{words}]({address})" if url(address) else tag[0]

    text = IMG_TAG.sub(as_markdown, displayable(DATA_URL.sub(set_aside, markdown)))
    for definition, label, name in PASTED_DEFINITION.findall(text):
        if f"][{label}]" in text:
            text = text.replace(definition, "").replace(f"][{label}]", f"]({name})")
    return Markup(_STUDENT.render(text, {"pictures": url}))


def marker_html(markdown: str) -> Markup:
    """A marker's comment, in which links work too."""
    return Markup(_MARKER.render(displayable(markdown), {"pictures": lambda _: None}))


def instructor_html(markdown: str, pictures: Pictures) -> Markup:
    """The instructor's Markdown as HTML, in which links and harmless tags work too."""
    formulas: list[str] = []
    html = _INSTRUCTOR.render(markdown, {"formulas": formulas})

    def embedded(tag: str, attribute: str, value: str) -> str | None:
        return pictures(unescape(value)) if (tag, attribute) == ("img", "src") else value

    schemes = nh3.ALLOWED_URL_SCHEMES | {"attachment", "data"}
    html = nh3.clean(html, attribute_filter=embedded, url_schemes=schemes)
    return Markup(re.sub("\ufdd0([0-9]+)\ufdd0", lambda place: formulas[int(place[1])], html))


def _formula(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    html = formula_html(tokens[index].content, block=FORMULAS[tokens[index].type])
    if "formulas" not in env:
        return html
    # Already safe, and the sanitiser knows no MathML: a numbered noncharacter keeps its place.
    env["formulas"].append(html)
    return f"\ufdd0{len(env['formulas']) - 1}\ufdd0"


def _picture(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    address, words = str(tokens[index].attrs["src"]), tokens[index].content
    if url := env["pictures"](address):
        words = words or "A picture"
        return f'<img src="{escape(url)}" alt="{escape(words)}">'
    return escape(f"![{words}]({address})")


def _parser(*, html: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": html}).enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
    for kind in FORMULAS:
        parser.add_render_rule(kind, _formula)
    return parser


_INSTRUCTOR = _parser(html=True)
# A link's definition would vanish from the text, and the marker must see all that was written.
_STUDENT = _parser(html=False).disable(["link", "autolink", "reference"])
_STUDENT.add_render_rule("image", _picture)
_MARKER = _parser(html=False)
_MARKER.add_render_rule("image", _picture)
