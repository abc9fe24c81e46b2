"""What an author writes beside a figure, a claim or a question. None of it shows when rendered.

    <span title="{wrong} of {n}">2 of 105</span>     in Markdown: the title gives the text
    ### COMPUTED assert wrong == {wrong}             in code: it gives the next line
    No line separates them.<!-- claim: not separable -->
    <!-- needs: show-boundary -->                    the ids of cells that this one speaks of

A title or a COMPUTED line is an f-string, and a claim is an expression. The text beside them is
real, so a notebook reads and runs as it stands, with or without perclib.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

SPAN = re.compile(r'<span title="(?P<template>[^"]*\{[^"]*)">(?P<text>.*?)</span>', re.DOTALL)
LINE = re.compile(
    r"^(?P<indent> *)### COMPUTED (?P<template>.*?\{.*?)(?: +## .*)?\n *(?P<text>.*)", re.MULTILINE
)
COMMENT = re.compile(r"(?:\n*^| ?)<!-- *(claim:|needs:|out of )(.*?)-->", re.MULTILINE | re.DOTALL)
SENTENCE_END = re.compile(r"(?<=[.?!]) +(?=[A-Z*`$])|\n *(?:\n|[-*>|] |\d\. )")

Names = dict[str, Any]


def filled(text: str, fill: Callable[[str, str], str]) -> str:
    """The text with each figure replaced by `fill(its template, its present text)`."""

    def refill(found: re.Match[str]) -> str:
        start, end = (index - found.start() for index in found.span("text"))
        return found[0][:start] + fill(found["template"], found["text"]) + found[0][end:]

    return LINE.sub(refill, SPAN.sub(refill, text))


def render(template: str, names: Names) -> str:
    # The space keeps a final quote from joining the closing ones.
    return str(eval(f'rf"""{template} """', names))[:-1]


def claims(text: str) -> Iterator[tuple[str, str]]:
    """Each claim's expression, with the sentence that ends where it stands."""
    for found in COMMENT.finditer(text):
        if found[1] == "claim:":
            sentence = SENTENCE_END.split(without_markup(text[: found.start()]).rstrip())[-1]
            yield found[2].strip(), " ".join(sentence.split())


def needs(text: str) -> list[str]:
    lists = [listed for kind, listed in COMMENT.findall(text) if kind == "needs:"]
    return " ".join(lists).replace(",", " ").split()


def without_markup(text: str) -> str:
    """The text as its reader gets it."""
    return COMMENT.sub("", LINE.sub(r"\g<indent>\g<text>", SPAN.sub(r"\g<text>", text)))
