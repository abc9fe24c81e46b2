"""Look through what students will receive for an answer or a hidden test."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher

from perclib.authoring.build.file_text import texts_in
from perclib.authoring.release_steps import unshown_attachments
from perclib.course.answer_modules import text_of
from perclib.course.regions import flags
from perclib.exercises.cells import exercise_cells, is_value
from perclib.grading.assignment import Assignment

# Left behind when a marker is misspelt, or stands in a cell of the wrong kind.
TELLTALE = re.compile(
    r"^[#=% ]+(BEGIN|END)[ _-]+(SOL|HID|MARK)\w*.*"
    r"|^[^\w\n]*(BEGIN|END)[\s_-]*(SOLUTIONS?|HIDDEN[ _-]*TESTS?|MARK(ING)?[ _-]*SCHEME)[^\w\n]*$"
    r"|(?<=[^#\s])(?<!\.\.\.) *#[ \t]*(?-i:SOLUTION)( NO PROMPT)?[^\w\n]*$"  # otter's
    r"|\*\*Mark scheme|^ *(from|import) perclib\b",
    re.IGNORECASE | re.MULTILINE,
)
# A backup or an export of a source notebook, or the definition of an exercise.
TELLTALE_IN_A_FILE = re.compile(
    r"(?:### |=== )BEGIN (?:SOLUTION|HIDDEN TESTS|MARK SCHEME)|from perclib\.exercises import"
)
# A line that is on show in any lab.
NO_SECRET = re.compile(r"\s*(#.*|(from \S+ )?import .*|[a-z]+_\w+)?")
# In characters without spaces. Shorter text, such as `return w, b`, recurs by chance.
SHORTEST_ANSWER = 11
SHORTEST_PART = 40


def leaks(assignment: Assignment, names: Iterable[str]) -> Iterator[str]:
    """Each secret that students could read in the released notebooks, or in the named files."""
    notebooks, files = assignment.notebooks, {name: assignment.files[name] for name in names}
    texts = {name: list(texts_in(content)) for name, content in files.items()}
    told = {name: TELLTALE_IN_A_FILE.search("\n".join(found)) for name, found in texts.items()}
    for each in notebooks:
        texts[f"{each.name}, its metadata"] = _in_metadata(each.released.metadata)
        for index, cell in enumerate(each.released.cells):
            texts[each.place(index)] = [cell.source, *_in_metadata(cell.metadata)]
            told[each.place(index)] = TELLTALE.search(cell.source)
            for name in unshown_attachments(cell):
                yield f"{each.place(index)}: the release would hold the hidden picture {name}."

    released = {place: " ".join(map(_readings, found)) for place, found in texts.items()}
    secrets = {
        f"the answers of {name}": _removed(text_of(whole), text_of(assignment.stubs[name]))
        for name, whole in assignment.solved_modules.items()
    }
    for each in notebooks:
        pairs = zip(each.solved.cells, each.released.cells, strict=True)
        for index, (whole, cut) in enumerate(pairs):
            kind = "answer" if flags(whole).get("solution") else "hidden part"
            secrets[f"the {kind} of {each.place(index)}"] = _removed(whole.source, cut.source)
    for secret, parts in secrets.items():
        for place in (place for place, text in released.items() if _gives_away(parts, text)):
            yield f"{place}: students could read {secret}."
    for cells in (c for n in assignment.sources for c in exercise_cells(n, assignment.catalogue)):
        if cells.exercise.decimals is None and is_value(cells.exercise, cells.answer.source):
            yield f"The check of {cells.exercise.name} would show its answer. Give it `decimals`."
    for place, found in told.items():
        if found:
            yield f"{place}: students could still read {found[0].strip()!r}."


def _in_metadata(metadata: Mapping[str, object]) -> list[str]:
    return list(texts_in(json.dumps(metadata, ensure_ascii=False).encode()))


def _removed(whole: str, cut: str) -> list[str]:
    """Each run of lines that the release steps took out of a cell."""
    lines = whole.splitlines()
    changes = SequenceMatcher(None, lines, cut.splitlines(), autojunk=False).get_opcodes()
    runs = [lines[start:end] for change, start, end, _, _ in changes if change != "equal"]
    runs = [run for run in runs if not all(map(NO_SECRET.fullmatch, run))]
    parts = [_squeezed(TELLTALE.sub("", "\n".join(run))) for run in runs]
    return [part for part in parts if part]


def _gives_away(parts: list[str], text: str) -> bool:
    found = [part for part in parts if part in text]
    entire = found == parts and len("".join(parts)) >= SHORTEST_ANSWER
    return entire or any(len(part) >= SHORTEST_PART for part in found)


def _readings(text: str) -> str:
    """The text to search: as it stands, and with what is commented out or quoted brought back."""
    uncovered = re.sub(r"^[ \t]*(?:[#>][ \t#>]*|\.\.\. )", "", text, flags=re.MULTILINE)
    return " ".join(map(_squeezed, {text, uncovered, text.replace("#", "")}))


def _squeezed(text: str) -> str:
    """Without comments, spaces and the kind of quotes, which a copy may differ in."""
    return "".join(re.sub(r"#.*", "", text).split()).replace("'", '"')
