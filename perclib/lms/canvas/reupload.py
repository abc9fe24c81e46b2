"""A student's file in the zip that Canvas's Re-Upload Submissions takes.

Canvas hands it over under the name of the student's own file. So the page goes back as a notebook
to one who sent a notebook, and in a zip to one who sent a zip. In a group assignment it goes to
every member, and only the name in the download shows that the assignment is one.
"""

from collections.abc import Mapping
from dataclasses import replace

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from perclib.course.originals import zipped
from perclib.gradebook.marks import total
from perclib.lms.canvas.download import readings, sender_in, sender_of
from perclib.lms.interface import Recipient
from perclib.students.identity import spellings


def feedback(recipient: Recipient) -> dict[str, bytes]:
    """One student's file, if their latest work came in a download as a notebook or a zip."""
    marks, author, paths = recipient.marks, recipient.author, recipient.paths
    for found in (found for path in paths for part in path.split("/") for found in readings(part)):
        sender, suffix = sender_in(found), (found["file"] or "").casefold().rpartition(".")[2]
        if not author or sender_of(sender) not in author.senders or suffix not in ("ipynb", "zip"):
            continue
        if not (author.enrolled and spellings(author) & spellings(sender)):
            score = marks.score if marks.score is None else total([marks.score, -marks.adjustment])
            marks = marks.shared or replace(marks, name=sender.name, score=score, adjustment=0.0)
        elif marks.student != author.student:
            return {}
        # Canvas takes the first two numbers in a name for the user and the file.
        who = f"anon_{found['anon']}" if found["anon"] else f"feedback_{found['id']}"
        pack = zipped if suffix == "zip" else _as_a_notebook
        return {f"{who}_{found['attachment']}_feedback.{suffix}": pack(recipient.pages(marks))}
    return {}


def _as_a_notebook(pages: Mapping[str, bytes]) -> bytes:
    cells = [
        new_code_cell(
            "# Your feedback is below. Do not run this cell: that would clear it.",
            outputs=[new_output("display_data", {"text/html": page.decode()})],
        )
        for page in pages.values()
    ]
    kernel = {"name": "python3", "display_name": "Python 3"}  # or Jupyter asks for one
    text: str = nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel}))
    return text.encode()
