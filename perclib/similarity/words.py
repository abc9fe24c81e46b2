"""Fingerprints of prose and comments: each run of three words."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from pygments.lexers import PythonLexer
from pygments.token import Comment, String

Span = tuple[int, int]  # of characters
Fingerprint = tuple[int, Span]

# Short enough to outlast light rewording.
RUN = 3
# Where words are not spaced, as in Chinese and Japanese, a character stands for one.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
REMARK = re.compile(r"""[#"']""")
_LEXER = PythonLexer()


def prose_fingerprints(text: str) -> Iterator[Fingerprint]:
    return _runs(WORD.finditer(text))


def comment_fingerprints(code: str, given_lines: frozenset[str]) -> Iterator[Fingerprint]:
    """The fingerprints of comments and strings, but for lines that were given out."""
    lines = code.split("\n")
    starts = accumulate((len(line) + 1 for line in lines), initial=0)
    own = [(at, line) for at, line in zip(starts, lines, strict=False) if line not in given_lines]
    if not any(REMARK.search(line) for _, line in own):
        return
    remarks = [" "] * len(code)
    for start, kind, text in _LEXER.get_tokens_unprocessed(code):
        if kind in Comment or kind in String:
            remarks[start : start + len(text)] = text
    spoken = "".join(remarks)
    for start, line in own:
        yield from _runs(WORD.finditer(spoken, start, start + len(line)))


def _runs(found: Iterable[re.Match[str]]) -> Iterator[Fingerprint]:
    words = list(found)
    folded = [word[0].casefold() for word in words]
    for first in range(len(words) - RUN + 1):
        span = words[first].start(), words[first + RUN - 1].end()
        yield hash(tuple(folded[first : first + RUN])), span
