"""A cell's outputs and pictures as HTML in which nothing runs and nothing is fetched."""

import mimetypes
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup

from perclib.course.regions import CellJson, joined
from perclib.report.prose import DATA_URL, data_url, displayable, student_html

Output = dict[str, Any]

# A browser runs no script and fetches nothing for an SVG that is the source of an <img>.
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
LARGEST_PICTURE_FILE = 10_000_000
# What IPython offers as the text of an HTML or JavaScript object. Its source says more.
BARE_OBJECT = re.compile(r"<IPython\.[\w.]+( object)?( at \w+)?>")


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


def picture_url(cell: CellJson, folder: Path, address: str) -> str | None:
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
