"""A graded notebook's cells and outputs as inert HTML, for feedback and for the formgrader."""

import mimetypes
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup

from perclib.course.regions import CellJson, joined
from perclib.report.instructor_notebook import InstructorNotebook
from perclib.report.prose import (
    DATA_URL,
    code_html,
    data_url,
    displayable,
    instructor_html,
    student_html,
)

Output = dict[str, Any]

# A browser runs no script and fetches nothing for an SVG that is the source of an <img>.
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
LARGEST_PICTURE_FILE = 10_000_000
# What IPython offers as the text of an HTML or JavaScript object. Its source says more.
BARE_OBJECT = re.compile(r"<IPython\.[\w.]+( object)?( at \w+)?>")


class CellRenderer:
    """Renders the sources of cells. The instructor's prose is the same for all, so it is kept."""

    def __init__(self, original: InstructorNotebook) -> None:
        self._original = original
        self._prose: dict[str, Markup] = {}

    def of(self, cell: CellJson, source: str, folder: Path) -> Markup:
        """`source` in the manner of `cell`, whose pictures may be files in `folder`."""
        if cell["cell_type"] == "code":
            return code_html(source)
        if cell["cell_type"] != "markdown":
            return text_html(source)
        if written := self._original.prose(cell):
            text = self._original.public(written)
            if text not in self._prose:
                self._prose[text] = self.instructors(written | {"source": text})
            return self._prose[text]
        return student_html(source, partial(_picture_url, cell, folder))

    def instructors(self, cell: CellJson) -> Markup:
        """A cell that is known to be the instructor's."""
        if cell["cell_type"] == "code":
            return code_html(cell["source"])
        pictures = partial(_picture_url, cell, self._original.path.parent)
        return instructor_html(cell["source"], pictures)


def outputs_html(outputs: Iterable[Output]) -> Markup:
    return Markup().join(map(_output_html, outputs))


def text_html(text: str) -> Markup:
    return Markup('<pre class="printed" tabindex="0">{}</pre>').format(displayable(text).rstrip())


def is_picture(output: Output) -> bool:
    return any(kind in output.get("data", {}) for kind in PICTURES)


def output_text(output: Output) -> str:
    """The words of an output that a page shows: for a picture, its description."""
    if output["output_type"] == "stream":
        return joined(output["text"])
    if output["output_type"] == "error":
        return "\n".join(output["traceback"]) or f"{output['ename']}: {output['evalue']}"
    data = output.get("data", {})
    text = joined(data.get("text/plain", ""))
    if is_picture(output):
        about = output.get("metadata", {}).get("image/png")
        return str(about.get("alt") or text) if isinstance(about, dict) else text
    kinds = ["text/markdown", "text/latex"]
    if not text or BARE_OBJECT.fullmatch(text):
        kinds += ["text/html", "application/javascript"]
    return next((joined(data[kind]) for kind in kinds if kind in data), text)


def _output_html(output: Output) -> Markup:
    data, text = output.get("data", {}), output_text(output)
    if url := _bundled_picture(data):
        return Markup('<img src="{}" alt="{}">').format(url, displayable(text) or "A picture")
    if "text/markdown" in data or "text/latex" in data:
        return Markup('<div class="prose">{}</div>').format(student_html(text))
    return text_html(text) if text.strip() else Markup()


def _bundled_picture(data: dict[str, Any]) -> str | None:
    kind = next((kind for kind in PICTURES if kind in data), None)
    if kind is None:
        return None
    content = joined(data[kind]).encode(errors="replace")
    if kind == "image/svg+xml":
        return data_url(kind, content)
    return f"data:{kind};base64,{content.decode().strip()}"


def _picture_url(cell: CellJson, folder: Path, address: str) -> str | None:
    """A picture pasted into the cell, or a file in the notebook's folder. Never a remote one."""
    if DATA_URL.fullmatch(address):
        return address
    address = unquote(address)
    if address.startswith("attachment:"):
        pasted = cell.get("attachments", {})
        return _bundled_picture(pasted.get(address.removeprefix("attachment:"), {}))
    kind = mimetypes.types_map.get(Path(address).suffix.lower())
    try:
        file = (folder / address).resolve()
        ours = kind in PICTURES and file.is_relative_to(folder.resolve()) and file.is_file()
        if kind and ours and file.stat().st_size <= LARGEST_PICTURE_FILE:
            return data_url(kind, file.read_bytes())
    except (OSError, ValueError):
        pass  # The address is not even the name of a file.
    return None
