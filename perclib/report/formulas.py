"""TeX as MathML, which browsers typeset by themselves: no script, no network."""

import re
import unicodedata
from contextlib import suppress
from html import escape, unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

LONGEST_FORMULA = 4_000
# A few macros that call one another can fill any memory.
MACRO = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)(?![A-Za-z])")
# What MathJax knows and the converter does not, in a spelling that it does.
RESPELLINGS = {
    r"\{(aligned|gathered|gather\*?|align)\}": "{align*}",
    r"\\(begin|end)\{equation\*?\}": "",
    r"\\arg(?![A-Za-z])": r"\\operatorname{arg}",
    r"\\mathrm\{([A-Za-z]+)\}": r"\\text{\1}",
}
# Only layout. The converter would also pass on a link, a style or a class.
LAYOUT = re.compile(
    "accent|columnalign|depth|display|displaystyle|fence|form|height|linethickness|[lr]space"
    "|mathvariant|(min|max)size|movablelimits|notation|scriptlevel|stretchy|width"
)


def formula_html(tex: str, *, block: bool) -> str:
    """The formula typeset, or else as it was typed."""
    if len(tex) <= LONGEST_FORMULA and not MACRO.search(tex):
        # The converter's errors have no common base, and half-written TeX meets them all.
        with suppress(Exception):
            math = convert_to_element(_respelt(tex), display="block" if block else "inline")
            for element in math.iter():
                _tidy(element)
            return tostring(math, encoding="unicode", method="html")
    return f"<code>{escape(tex)}</code>"


def _respelt(tex: str) -> str:
    for pattern, replacement in RESPELLINGS.items():
        tex = re.sub(pattern, replacement, tex)
    return tex


def _tidy(element: Element) -> None:
    element.attrib = {name: value for name, value in element.items() if LAYOUT.fullmatch(name)}
    text = unescape(element.text or "")
    if element.tag == "mpadded":
        element.attrib.clear()  # Its sizes are relative, and browsers take them as absolute.
    elif element.tag == "mi" and len(text) > 1:
        element.set("class", "function")
    # Browsers ignore mathvariant="bold" and its kin, in favour of Unicode's own alphabets.
    if variant := element.get("mathvariant"):
        text = "".join(_in_alphabet(character, variant) for character in text)
    element.text = text


def _in_alphabet(character: str, variant: str) -> str:
    letter = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    alphabet = variant.upper().replace("BOLD-", "BOLD ")
    for name in (f"MATHEMATICAL {alphabet} {letter}", f"{alphabet} {letter}"):
        with suppress(KeyError):
            return unicodedata.lookup(name)
    return character
