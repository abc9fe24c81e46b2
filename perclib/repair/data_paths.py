"""Points a student's own path to a data file, such as C:/Users/me/Data.csv, at the file itself."""

import re

from perclib.repair.draft import Draft

FILE_LITERAL = re.compile(r"""(?<=(["']))[^"'\n{}]{1,300}\.\w{1,10}(?=\1)""")
ABSOLUTE = re.compile(r"(~|[a-z]:)?/")


def mend_paths(draft: Draft) -> None:
    present = {*draft.template.files, *draft.files}

    def mended(literal: re.Match[str]) -> str:
        typed = literal[0]
        meant = [] if typed in present else [name for name in present if _means(typed, name)]
        if len(meant) != 1 or re.search(r"""["'\\{]""", meant[0]):
            return typed
        draft.note(f"Used {meant[0]} where the notebook names {typed}.")
        return meant[0]

    for cell in draft.cells if present else ():
        if cell.kind == "code" and not (cell.place and cell.source == cell.place.cell.source):
            cell.source = FILE_LITERAL.sub(mended, cell.source)


def _means(typed: str, name: str) -> bool:
    path = re.sub(r"\\+", "/", typed).removeprefix("./")
    # A bare "iris.csv" or "/iris.csv" may be joined to a folder, and be right as it is.
    if path.casefold() == name.casefold():
        return typed.removeprefix("./") != name
    is_absolute = ABSOLUTE.match(path.casefold()) and not f"/{name}".endswith(path)
    return bool(is_absolute) and path.casefold().endswith("/" + name.casefold().split("/")[-1])
