"""What a file's name says about it."""

import html
import re

Parts = tuple[str, ...]

MAX_NAME_BYTES, MAX_PATH_BYTES = 240, 800
_LITTER = re.compile(
    r"__MACOSX|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|~\$.*|\.~lock\..*|.*:Zone\.Identifier"
    r"|\.ipynb_checkpoints|\.virtual_documents|__pycache__|\.git|\.idea|\.vscode|\.Trash.*"
    r"|\.venv|site-packages|node_modules",
    re.IGNORECASE,
)
# Browsers add .json or .txt to a notebook that is saved from a page.
NOTEBOOK = re.compile(r"(?:\.ipynb)+(?:\.json|\.txt)?$", re.IGNORECASE)
# What a browser, or Canvas, adds to a name that it has seen before.
COPY = re.compile(r" ?\(\d+\)$")
REPEAT = re.compile(r"(?:-\d{1,3}|-?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.\w+)?$)")


def litter_in(parts: Parts) -> Parts:
    """The path up to its first piece of litter, if any: a folder of it is listed once."""
    return next((parts[: n + 1] for n, part in enumerate(parts) if _LITTER.fullmatch(part)), ())


def as_file_name(name: str) -> str:
    """A student's or group's name, without what an LMS drops when it names a file after them."""
    kept = re.sub(r"""[\x00-\x1f&<>"`|':\\/]|(?:amp|lt|gt);""", "", html.unescape(name))
    return " ".join(kept.replace("_", " ").split())


def is_notebook(name: str) -> bool:
    return bool(NOTEBOOK.search(name))


def is_zip(name: str) -> bool:
    return name.casefold().endswith(".zip")


def stem(name: str) -> str:
    return name[: -len(".zip")] if is_zip(name) else NOTEBOOK.sub("", name)


def lesson_of(name: str, notebooks: list[str]) -> str | None:
    """Which of the instructor's notebooks `name` is named after."""
    known = {stem(notebook).casefold(): notebook for notebook in notebooks}
    exact = stem(name).casefold()
    first = COPY.sub("", REPEAT.sub("", exact))
    return (known.get(exact) or known.get(first)) if is_notebook(name) else None
