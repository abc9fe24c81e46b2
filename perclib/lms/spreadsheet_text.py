"""Keeps a spreadsheet from running the text in a CSV file, whichever separator it splits on."""

import re

# A sign is harmless alone or before a number. Canvas itself writes a name as ="name".
FORMULA = re.compile(
    r"""(?:^(?!="[^";,\t]*"$)|(?<=[;,\t\r\n]))"""
    r"""(?=[\s"]*(?:[=@＝＠]|[-+＋－](?![\d.,]*\s*$)))"""
)


def as_text(cell: str) -> str:
    return FORMULA.sub("'", cell)


def as_html_text(cell: str) -> str:
    """Like `as_text`, for a comment in HTML, where an apostrophe would be seen."""
    return FORMULA.sub("<wbr>", cell)
