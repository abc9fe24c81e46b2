"""A student's file in the zip that Canvas's Re-Upload Submissions takes.

Canvas hands it over under the name of the student's own file. So the page goes back as a notebook
to one who sent a notebook, and in a zip to one who sent a zip.
"""

import io
import zipfile
from collections.abc import Mapping

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from perclib.lms.canvas.download import readings
from perclib.students.ledger import Entry


def reupload(entry: Entry, pages: Mapping[str, bytes]) -> dict[str, bytes]:
    """Empty unless their latest work came in a download, as a notebook or a zip."""
    latest = [attempt for attempt in entry.attempts[-1:] if attempt.source == "Canvas"]
    parts = (
        part for attempt in latest for path in attempt.files.values() for part in path.split("/")
    )
    for found in (found for part in parts for found in readings(part)):
        who = f"anon_{found['anon']}" if found["anon"] else found["id"]
        if f"Canvas {who.replace('_', ' ')}" not in entry.senders or not found["attachment"]:
            continue
        # Canvas takes the first two numbers in a name for the user and the file.
        start = f"{'' if found['anon'] else 'feedback_'}{who}_{found['attachment']}_feedback"
        if found["file"].casefold().endswith(".ipynb"):
            return {f"{start}.ipynb": _as_a_notebook(pages)}
        if found["file"].casefold().endswith(".zip"):
            return {f"{start}.zip": _as_a_zip(pages)}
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


def _as_a_zip(pages: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in pages.items():
            archive.writestr(name, page)
    return buffer.getvalue()
