"""The few lines that stand beside a mark in the LMS. The feedback page says the rest."""

import html
import re
from collections.abc import Sequence
from decimal import Decimal

from perclib.lms.outgoing import Outgoing
from perclib.lms.spreadsheet_text import as_html_text

OPENING, CLOSING = "Comments on your work:", "In all:"
_SHARE = r"\s[\d.-]+\sof\s[\d.]+\."
OURS = re.compile(
    rf"(?:<p>)?{OPENING}.*{CLOSING}{_SHARE}(?:\sThat\smakes{_SHARE})?(?:</p>)?", re.DOTALL
)


def closing_line(student: Outgoing, mark: Decimal, maximum: Decimal) -> str:
    """A comment's last line, with the total. `mark` and `maximum` are the LMS's."""
    own = f"{CLOSING} {student.score:g} of {student.out_of:g}."
    rescaled = f" That makes {float(mark):g} of {float(maximum):g}."
    return own if float(maximum) == student.out_of else own + rescaled


def in_a_cell(remarks: Sequence[str], closing: str, before: str, *, is_html: bool) -> str:
    """The LMS's comment as HTML, with our part replaced and a person's words kept."""
    if not (remarks or OURS.search(before)):
        return before
    text = html.escape("\n".join([OPENING, *remarks, closing]), quote=False)
    ours = f"<p>{' <br>'.join(text.splitlines())}</p>" if remarks else ""
    above, *below = (
        part if is_html else html.escape(part, quote=False) for part in OURS.split(before)
    )
    return as_html_text("".join([above, ours, *below]))
