"""Look through what students will receive for an answer or a hidden test."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import PurePosixPath
from urllib.parse import unquote

from perckit.checking.key import BESIDE_NOTEBOOK
from perclib.authoring.build.editions import Editions
from perclib.authoring.build.file_text import texts_in
from perclib.authoring.traces import unshown_attachments
from perclib.exercises.cells import is_test

# Left behind when a marker is misspelt, or stands in a cell of the wrong kind.
TELLTALE = re.compile(
    r"^[#=% ]+(BEGIN|END)[ _-]+(SOL|HID|MARK)\w*.*"
    r"|^[^\w\n]*(BEGIN|END)[\s_-]*(SOLUTIONS?|HIDDEN[ _-]*TESTS?|MARK(ING)?[ _-]*SCHEME)[^\w\n]*$"
    r"|\*\*Mark scheme|^ *(from|import) perclib\b",
    re.IGNORECASE | re.MULTILINE,
)
# A backup or an export of a source notebook, or the definition of an exercise.
TELLTALE_IN_A_FILE = re.compile(
    r"(?:### |=== )BEGIN (?:SOLUTION|HIDDEN TESTS|MARK SCHEME)|from perclib\.exercises import"
)
# In characters without spaces. Shorter text, such as `return w, b`, recurs by chance.
SHORTEST_ANSWER = 11
SHORTEST_PART = 40


def withheld(notebooks: Sequence[Editions], files: Mapping[str, bytes]) -> dict[str, str]:
    """The files to keep out of the release, each with the reason."""
    public, private = [], {}
    for each in notebooks:
        for index, cell in enumerate(each.model.cells):
            is_private = cell.cell_type != "code" or is_test(cell)
            # What a model answer reads, a student's may need.
            public.append((each.release.cells[index] if is_private else cell).source)
            if is_private:
                private[each.place(index)] = cell.source
    reasons = {name: "it is version history" for name in files if ".git" in name.split("/")}
    for name in files:
        places = [place for place, text in private.items() if _names(text, name, in_prose=False)]
        if places and name != BESIDE_NOTEBOOK:
            others = (files[n].decode(errors="ignore") for n in files if n != name)
            if not any(_names(text, name, in_prose=True) for text in (*public, *others)):
                reasons[name] = f"only a hidden part of {places[0]} uses it"
    return reasons


def leaks(notebooks: Sequence[Editions], files: Mapping[str, bytes]) -> Iterator[str]:
    texts = {name: list(texts_in(content)) for name, content in files.items()}
    told = {name: TELLTALE_IN_A_FILE.search("\n".join(found)) for name, found in texts.items()}
    for each in notebooks:
        texts[f"{each.name}, its metadata"] = _in_metadata(each.release.metadata)
        for index, cell in enumerate(each.release.cells):
            texts[each.place(index)] = [cell.source, *_in_metadata(cell.metadata)]
            told[each.place(index)] = TELLTALE.search(cell.source)
            for name in unshown_attachments(cell):
                yield f"{each.place(index)}: the release would hold the hidden picture {name}."

    released = {place: " ".join(map(_readings, found)) for place, found in texts.items()}
    for each in notebooks:
        pairs = zip(each.model.cells, each.release.cells, strict=True)
        for index, (whole, cut) in enumerate(pairs):
            parts = _removed(whole.source, cut.source)
            is_answer = whole.metadata.get("nbgrader", {}).get("solution")
            for place in (place for place, text in released.items() if _gives_away(parts, text)):
                kind = "answer" if is_answer else "hidden part"
                yield f"{place}: the release would hold the {kind} of {each.place(index)}."
    for place, found in told.items():
        if found:
            yield f"{place}: the release would still hold {found[0].strip()!r}."


def _names(text: str, file: str, *, in_prose: bool) -> bool:
    """Whether `text` opens, shows or imports the file or, `in_prose`, so much as mentions it."""
    path = PurePosixPath(file)
    name, stem = re.escape(path.name), re.escape(path.stem)
    ways = [rf"""["'(/<]{name}["')> ]|(%run|\]:) .*\b{name}"""]
    if path.suffix == ".py":
        ways.append(rf"\b(import|from) [\w., ]*\b{stem}\b")
    if in_prose:
        ways.append(rf"(?<![\w.-]){name}(?![\w-])")
        # Code may go through a whole folder, or all the files of a kind.
        ways += [rf"""["'`]{re.escape(folder)}/?["'`*{{]""" for folder in path.parts[:-1]]
        ways += [rf"[*}}]{re.escape(path.suffix)}\b"] if path.suffix else []
    return bool(re.search("|".join(ways), f"{text}\n{unquote(text)}"))


def _in_metadata(metadata: Mapping[str, object]) -> list[str]:
    return list(texts_in(json.dumps(metadata, ensure_ascii=False).encode()))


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


def _readings(text: str) -> str:
    """As it stands, and with what is commented out or quoted brought back."""
    uncovered = re.sub(r"^[ \t]*(?:[#>][ \t#>]*|\.\.\. )", "", text, flags=re.MULTILINE)
    return " ".join(map(_squeezed, {text, uncovered, text.replace("#", "")}))


def _squeezed(text: str) -> str:
    """Without comments, spaces and the kind of quotes, which a copy may differ in."""
    return "".join(re.sub(r"#.*", "", text).split()).replace("'", '"')
