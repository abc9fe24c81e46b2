"""A lesson's last cell: each exercise, the written answers still blank, and what to hand in."""

import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from perckit.checking.expectations.key import Key
from perckit.checking.expectations.key_files import public_keys
from perckit.checking.judging.verdict import Verdict
from perckit.checking.output.render import LOOKS, headline, note_bundle, show
from perckit.checking.reading.answer_text import CHECK_CALL, cells_run, code_lines
from perckit.checking.tutor import assess, passes_check
from perckit.open_notebook import cells, in_colab, notebook_file
from perckit.saved_answers import saved_verdicts
from perckit.saved_cell import STUB, SavedCell, last_heading, with_stub_whole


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


def _exercises(notebook: list[SavedCell], kernel: Mapping[str, Any]) -> list[str]:
    keys = public_keys(kernel)
    run = cells_run(kernel)
    code = [cell for cell in notebook if cell.kind == "code"]
    if notebook:
        verdicts = saved_verdicts(code, keys, kernel)
    else:
        met = [key for key in keys.values() if key.answer_in(run)]
        verdicts = [assess(key, keys, kernel, run) for key in met]
    right = sum(verdict.status == "right" for verdict in verdicts)
    lines = [f"Exercises: {right} of {len(verdicts)} pass their checks"]
    lines += [f"{LOOKS[verdict.status][0]} {headline(verdict)}" for verdict in verdicts]
    if not notebook:
        lines.append(
            "The saved notebook could not be read, so this speaks of the cells that you have run. "
            "To be sure of what you hand in, restart Python and run every cell."
        )
    elif differing := [v.name for v in verdicts if _differs(keys[v.name], code, run)]:
        lines.append(
            f"You last ran other code for {', '.join(f'`{name}`' for name in differing)} than the "
            "saved notebook holds, and the saved code is what counts. Run the answer's cell as it "
            "now stands, save, then run this again."
        )
    elif remembered := [v for v in verdicts if _passes_unsaved(keys[v.name], v, kernel, run)]:
        for verdict in remembered:
            result = f" As saved, it gives `{verdict.evidence.got}`." if verdict.evidence else ""
            lines.append(
                f"`{verdict.name}` passes its own check only with something that Python remembers "
                f"and the saved notebook lacks, such as a cell that was deleted or changed.{result}"
            )
        lines.append("Save, restart Python and run every cell. The check will then say more.")
    elif right < len(verdicts) and not in_colab():
        lines.append("This is the notebook as last saved. Each exercise's own check says more.")
    tests = (cell for cell in code if cell.flags.get("grade") and not cell.is_answer)
    if others := sum(not CHECK_CALL.search(cell.source) for cell in tests):
        lines.append(f"Test cells without a `check`, which you must run yourself: {others}.")
    return lines


def _differs(key: Key, code: list[SavedCell], run: list[str]) -> bool:
    last_run = key.answer_in(run)
    return last_run is not None and all(code_lines(last_run) != code_lines(c.source) for c in code)


def _passes_unsaved(key: Key, saved: Verdict, kernel: Mapping[str, Any], run: list[str]) -> bool:
    """Whether an answer that fails cases as it is saved passes them in the kernel."""
    fails = saved.status == "wrong" and saved.passed < saved.total and not saved.cause
    return fails and saved.mistake != "never-ends" and passes_check(key, kernel, run)


def _written_answers(notebook: list[SavedCell]) -> list[str]:
    if not notebook:
        return [f'Written answers: search the notebook for "{STUB}"']
    if not (questions := list(_questions(notebook))):
        return []
    blank = [title for title, cell in questions if _is_blank(cell)]
    lines = [f"Written answers: {len(questions) - len(blank)} of {len(questions)} given"]
    lines += [f"{LOOKS['not-attempted'][0]} {title}: still blank" for title in blank]
    if blank and not in_colab():
        lines.append(f'This is the notebook as last saved. Write in place of "{STUB}", and save.')
    return lines


def _questions(notebook: list[SavedCell]) -> Iterator[tuple[str, SavedCell]]:
    """Each written answer, under the last heading above it."""
    heading = "A question"
    for cell in (cell for cell in notebook if cell.kind != "code"):
        if cell.is_answer or cell.source.strip() == STUB:
            yield heading, cell
        else:
            heading = last_heading(cell.source, heading)


def _is_blank(cell: SavedCell) -> bool:
    """Empty, or as released. The cell may hold its question, so nbgrader's checksum must tell."""
    cell = replace(cell, source=with_stub_whole(cell.source))
    return cell.is_as_released() or not cell.source.replace(STUB, "").strip()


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
