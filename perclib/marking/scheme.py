"""From the instructor's mark scheme to a rubric."""

import re
from typing import NamedTuple

from perclib.authoring.adapting.marks import scaled_rubric
from perclib.gradebook.rubrics import Item, Rubric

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
COMMENT_SIGN = re.compile(r"^[ \t]*# ?", re.MULTILINE)


class Scheme(NamedTuple):
    model: str  # the model answer
    advice: str  # whatever else the scheme tells the marker, as Markdown
    rubric: Rubric


def read_scheme(answer: str, region: str, max_score: float, *, code: bool = False) -> Scheme:
    """The scheme is the cell's MARK SCHEME `region`, and what follows a heading in its `answer`."""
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
    items = items or _from_clauses(text, max_score) or _plain(max_score)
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
    """These tell the student nothing but their points, as a scheme gives the answer away."""
    parts = CLAUSE.split(text)[1:]
    items = [
        Item(0, _number(number), " ".join(words.split()), "")
        for number, words in zip(parts[::2], parts[1::2], strict=True)
    ]
    if len(items) < 2 or abs(sum(item.points for item in items) - max_score) > 1e-6:
        return []
    return [Item(0, max_score, "All of these.", ""), *items, Item(0, 0.0, "None of these.", "")]


def _plain(max_score: float) -> list[Item]:
    shares = {"Right.": 0.0, "Partly right.": 0.5, "Not right.": 1.0}
    return [
        Item(0, round(0.0 - share * max_score, 6), words, words) for words, share in shares.items()
    ]


def _number(text: str) -> float:
    return round(float(text.replace(",", ".")), 6)
