"""A lesson's last cell: each exercise, the written answers still blank, and what to hand in."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from perckit.checking.judge import judge
from perckit.checking.key import Key
from perckit.checking.key_files import public_keys
from perckit.checking.observe import observe
from perckit.checking.render import LOOKS, headline, note_bundle, show
from perckit.open_notebook import SavedCell, cells, in_colab, notebook_file

STUB = "YOUR ANSWER HERE"
CHECK = re.compile(r"""^(?:perckit\.)?check\(["']([^"']+)["']\)""", re.MULTILINE)
# Less a closing remark in brackets, such as "(2 marks)".
HEADING = re.compile(r"^#{1,6} +(.+?)(?: \([^()]*\))? *$", re.MULTILINE)


def where_i_stand() -> None:
    """Try every exercise of this notebook, and say what is left to do before you hand it in."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return  # nbgrader and perclib have tried them already
    namespace = sys._getframe(1).f_globals
    notebook = cells(namespace)
    show(note_bundle(*_exercises(notebook, namespace)))
    if written := _written_answers(notebook):
        show(note_bundle(*written))
    show(note_bundle("To hand in", *_handing_in(namespace)))


def _exercises(notebook: list[SavedCell], namespace: Mapping[str, Any]) -> list[str]:
    keys = public_keys(namespace)
    code = [cell for cell in notebook if cell.kind == "code"]
    checked = [name for cell in code for name in CHECK.findall(cell.source) if name in keys]
    defined = [name for name, key in keys.items() if _is_defined(key, namespace)]
    lines, right = [], 0
    for key in (keys[name] for name in dict.fromkeys(checked if notebook else defined)):
        if _is_defined(key, namespace):
            verdict = judge(key, observe(key.code, key.names, namespace))
            lines.append(f"{LOOKS[verdict.status][0]} {headline(verdict)}")
            right += verdict.status == "right"
        else:
            mark = LOOKS["not-attempted"][0]
            lines.append(f"{mark} {key.name}: not attempted, or not run since Python last started")
    title = f"Exercises: {right} of {len(lines)} pass their checks"
    if not set(checked) <= set(defined):
        lines.append("If you have answered one of these, run its cell, then this one again.")
    if others := sum(_is_test(cell) and not CHECK.search(cell.source) for cell in code):
        lines.append(f"Test cells without a `check`, which you must run yourself: {others}.")
    return [title, *lines]


def _is_defined(key: Key, namespace: Mapping[str, Any]) -> bool:
    return all(name.partition(".")[0] in namespace for name in key.defines)


def _is_test(cell: SavedCell) -> bool:
    return bool(cell.flags.get("grade") and not cell.flags.get("solution"))


def _written_answers(notebook: list[SavedCell]) -> list[str]:
    if not notebook:
        return [f'Written answers: search the notebook for "{STUB}"']
    if not (questions := list(_questions(notebook))):
        return []
    # Words typed below the stub are an answer, and words above it may be the question.
    blank = [title for title, text in questions if not text or text.endswith(STUB)]
    lines = [f"Written answers: {len(questions) - len(blank)} of {len(questions)} given"]
    lines += [f"{LOOKS['not-attempted'][0]} {title}: still blank" for title in blank]
    if blank and not in_colab():
        lines.append(f'This is the notebook as last saved. Write in place of "{STUB}", and save.')
    return lines


def _questions(notebook: list[SavedCell]) -> Iterator[tuple[str, str]]:
    """Each written answer, under the last heading above it."""
    heading = "A question"
    for cell in (cell for cell in notebook if cell.kind != "code"):
        if cell.flags.get("solution") or cell.source.strip() == STUB:
            yield heading, cell.source.strip()
        else:
            heading = [heading, *HEADING.findall(cell.source)][-1]


def _handing_in(namespace: Mapping[str, Any]) -> list[str]:
    if in_colab():
        steps = "Choose File → Download → Download .ipynb, and hand in that file"
    else:
        file = notebook_file(namespace)
        steps = f"Save, and hand in the file `{file.name if file else '.ipynb'}` itself"
    return [
        f"{steps}, not a PDF, a link or a web page.",
        "An unfinished exercise costs only its own marks. Your code is also tried on other inputs.",
    ]
