"""Look through what students will receive for an answer or a hidden test."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from perclib.authoring.build.editions import Editions

# Left behind when a marker is misspelt, or stands in a cell of the wrong kind.
TELLTALE = re.compile(
    r"^[#=% ]+(BEGIN|END)[ _-]+(SOL|HID|MARK)\w*.*|\*\*Mark scheme|^ *(from|import) perclib\b",
    re.IGNORECASE | re.MULTILINE,
)
# In characters without spaces. Shorter text, such as `return w, b`, recurs by chance.
SHORTEST_ANSWER = 11
SHORTEST_PART = 40


def leaks(notebooks: Sequence[Editions], files: Mapping[str, bytes]) -> Iterator[str]:
    cells = {
        each.place(index): cell.source
        for each in notebooks
        for index, cell in enumerate(each.release.cells)
    }
    for place, text in cells.items():
        if found := TELLTALE.search(text):
            yield f"{place}: the release would still hold {found[0].strip()!r}."

    beside = {name: content.decode(errors="ignore") for name, content in files.items()}
    released = {place: _squeezed(text) for place, text in (cells | beside).items()}
    for each in notebooks:
        for index, (whole, cut) in enumerate(
            zip(each.model.cells, each.release.cells, strict=True)
        ):
            parts = _removed(whole.source, cut.source)
            for place, text in released.items():
                if _gives_away(parts, text):
                    kind = "answer" if whole.metadata.nbgrader.get("solution") else "hidden part"
                    yield f"{place}: the release would hold the {kind} of {each.place(index)}."


def _removed(whole: str, cut: str) -> list[str]:
    """Each run of lines that the release steps took out of a cell."""
    lines = whole.splitlines()
    changes = SequenceMatcher(None, lines, cut.splitlines(), autojunk=False).get_opcodes()
    runs = [lines[start:end] for change, start, end, _, _ in changes if change != "equal"]
    parts = [_squeezed(TELLTALE.sub("", "\n".join(run))) for run in runs]
    return [part for part in parts if part]


def _gives_away(parts: list[str], text: str) -> bool:
    found = [part for part in parts if part in text]
    entire = found == parts and len("".join(parts)) >= SHORTEST_ANSWER
    return entire or any(len(part) >= SHORTEST_PART for part in found)


def _squeezed(text: str) -> str:
    """Without comments and spaces, which a copy may differ in."""
    return re.sub(r"#.*|\s+", "", text)
