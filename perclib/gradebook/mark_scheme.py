"""Reads the instructor's mark scheme for a question, and makes a rubric of it."""

import re
from typing import NamedTuple

from perclib.course.regions import CellJson, Regions, flags, split
from perclib.gradebook.rubrics import Item, Rubric, rescaled

HEADING = re.compile(
    r"^[ #*_]*mark(ing)?[ -]scheme([.:]?[*_]+[.:]?|[.:]| *$)", re.IGNORECASE | re.MULTILINE
)
NUMBER = r"(?:\d+(?:[.,]\d+)?|\.\d+)"
ITEM = re.compile(
    rf"^ *[-*+] +\(([-−–+]?) *({NUMBER})(?: *(?:marks?|points?|pts?))?\)(.*(?:\n(?: *>|\s+>|"
    r"[ \t]+(?![-*+] +\()\S).*)*)\n?",
    re.IGNORECASE | re.MULTILINE,
)
# As in "1 mark: the cause. 1 mark for the cure."
CLAUSE = re.compile(
    rf"(?:^[ *-]*|(?<=[.;>] ))({NUMBER}) (?:mark|point)s?(?::| for) ", re.IGNORECASE | re.MULTILINE
)
OUT_OF = re.compile(r"<!-- *out of (\d+\.?\d*) *-->")
ITEM_POINTS = re.compile(r"^( *[-*] +\([-−+]?)(\d+\.?\d*)(?=\))", re.MULTILINE)
COMMENT_SIGN = re.compile(r"^[ \t]*# ?", re.MULTILINE)


class Scheme(NamedTuple):
    model: str  # the model answer
    advice: str  # whatever else the scheme tells the marker, as Markdown
    rubric: Rubric


def scheme_of(cell: CellJson, max_score: float, regions: Regions) -> Scheme:
    """Read the scheme in one of the instructor's cells that a person marks."""
    rest, region = split(cell["source"], regions.scheme)
    is_asked = question_in(cell, regions)
    answer = split(rest, regions.solution)[1] if is_asked else model_answer(cell, regions)
    return read_scheme(answer, region, max_score, code=cell["cell_type"] == "code")


def question_in(cell: CellJson, regions: Regions) -> str:
    """The part of a question that stands in its own cell. Code shows with its model answer."""
    outside, solution = split(regions.public(cell), regions.solution)
    is_text = flags(cell).get("task") or (solution and cell["cell_type"] != "code")
    return outside if is_text else ""


def model_answer(cell: CellJson, regions: Regions) -> str:
    lines = split(cell["source"], regions.scheme)[0].split("\n")
    return "\n".join(line for line in lines if not any(end in line for end in regions.solution))


def scaled_rubric(text: str, total: float) -> str:
    """The text, with the items below its `<!-- out of 2 -->` scaled to `total`."""
    written = OUT_OF.search(text)
    if not written or float(written[1]) in (0, total):
        return text

    def scaled(item: re.Match[str]) -> str:
        points = rescaled(float(item[2]), float(written[1]), total)
        return f"{item[1]}{points:.15g}" if total else item[1].rstrip("-−+") + "0"

    items = ITEM_POINTS.sub(scaled, text[written.end() :])
    return f"{text[: written.start()]}<!-- out of {round(total, 4):.15g} -->{items}"


def read_scheme(answer: str, region: str, max_score: float, *, code: bool = False) -> Scheme:
    """Read a cell's MARK SCHEME `region`, and what follows such a heading in its `answer`."""
    model, text = answer, ""
    if heading := HEADING.search(answer):
        model, text = answer[: heading.start()], answer[heading.end() :]
    if code:
        # Only the comments that follow the heading: the model answer may go on below them.
        first, _, rest = text.partition("\n")
        comments = re.match(r"(?:[ \t]*#.*\n?)*", rest)
        end = comments.end() if comments else 0
        model, text = model + rest[end:], COMMENT_SIGN.sub("", f"{first}\n{rest[:end]}")
        region = COMMENT_SIGN.sub("", region)
    text = scaled_rubric(f"{text}\n\n{HEADING.sub('', region)}", max_score)
    items = [_item(*found) for found in ITEM.findall(text)]
    items = items or _from_clauses(text, max_score) or _right_or_not(max_score)
    from_full = not any(item.points > 0 for item in items)
    advice = ITEM.sub("", text).strip()
    return Scheme(model.strip("\n"), advice, Rubric(max_score, from_full, tuple(items)))


def _item(sign: str, number: str, text: str) -> Item:
    points = _number(number) * (1 if sign in ("", "+") else -1)
    lines = [line.strip() for line in text.split("\n")]
    quoted = next((i for i, line in enumerate(lines) if i and line.startswith(">")), len(lines))
    sentence = " ".join(line.removeprefix(">").strip() for line in lines[quoted:])
    return Item(0, points + 0.0, " ".join(lines[:quoted]).strip(), sentence.strip())


def _from_clauses(text: str, max_score: float) -> list[Item]:
    """Items from a scheme in prose. It gives the answer away, so students see only the points."""
    parts = CLAUSE.split(text)[1:]
    items = [
        Item(0, _number(number), " ".join(words.split()), "")
        for number, words in zip(parts[::2], parts[1::2], strict=True)
    ]
    if len(items) < 2 or abs(sum(item.points for item in items) - max_score) > 1e-6:
        return []
    return [Item(0, max_score, "All of these.", ""), *items, Item(0, 0.0, "None of these.", "")]


def _right_or_not(max_score: float) -> list[Item]:
    shares = {"Right.": 0.0, "Partly right.": 0.5, "Not right.": 1.0}
    return [
        Item(0, round(0.0 - share * max_score, 6), words, words) for words, share in shares.items()
    ]


def _number(text: str) -> float:
    return round(float(text.replace(",", ".")), 6)
