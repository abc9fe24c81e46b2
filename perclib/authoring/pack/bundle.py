"""What students get: notebooks, their checks and a way to start, in a zip that pip can install."""

import hashlib
import json
import re
import sys
from importlib.metadata import version
from urllib.parse import urlsplit

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from perckit.checking.expectations.key import BESIDE_NOTEBOOK
from perckit.start import merge
from perclib.authoring.pack import requirements
from perclib.authoring.pack.archive import TEXTS, files_under
from perclib.authoring.pack.imports import imported_by, libraries, uses_subject
from perclib.authoring.pack.releases import as_originals, checked_release
from perclib.course.folder import Course, template
from perclib.course.kit_imports import KIT, SUBJECT
from perclib.errors import CourseError
from perclib.terminal import warn

URL_LINE = re.compile(r'^BUNDLE_URL = ".*?"', re.MULTILINE)


def bundle_name(course: Course) -> str:
    slug = re.sub(r"[^a-z0-9]+", "-", _title(course).lower()).strip("-")
    return f"{slug or 'course'}-lessons"


def bundle(
    course: Course, assignments: list[str], zip_name: str, url: str | None = None
) -> dict[str, bytes]:
    """The files of the zip's one folder. Bundles of a course may be unzipped over each other."""
    if url and (urlsplit(url).scheme not in ("http", "https") or not re.fullmatch(r"[!-~]+", url)):
        raise CourseError(f"--url must be a web address that begins with https://, not {url!r}.")
    lessons: dict[str, bytes] = {}
    for assignment in assignments:
        lessons |= checked_release(course, assignment)
    for name in [name for name in lessons if url and name.endswith(".ipynb")]:
        lessons[name] = _with_url(name, lessons[name], url)
    imported = {name for assignment in assignments for name in imported_by(course, assignment)}
    needed = libraries(imported)
    pins = {library: requirements.pinned(library) for library in requirements.to_pin(needed)}

    # Subject first: the engine's __init__.py is the package's.
    software = files_under(SUBJECT, KIT.name) if uses_subject(imported) else {}
    software |= files_under(KIT, KIT.name, [SUBJECT.name, "keys"])
    # A file for each library, so that the newest zip's version holds for every lesson.
    for library, lines in ({"jupyterlab": [requirements.LAB]} | pins).items():
        software[f"requirements/{library}.txt"] = "\n".join([*lines, ""]).encode()
    for assignment in assignments:
        if keys := lessons.get(f"{assignment}/{BESIDE_NOTEBOOK}"):  # Colab has none beside it
            software[f"{KIT.name}/keys/{assignment}.json"] = keys
    originals = as_originals(lessons | software, course.private / "last-packed.json")

    name, python = bundle_name(course), sys.version_info.minor
    texts = _filled_in(
        title=_title(course),
        name=name,
        # Under one name, pip would remove the last bundle's checks as it installed the next.
        package=f"{name}-{hashlib.sha256(repr(assignments).encode()).hexdigest()[:8]}",
        version=version("perclib"),
        zip_name=zip_name,
        url=url,
        notebooks=[file for file in sorted(lessons) if file.endswith(".ipynb")],
        originals=[file for file in sorted(originals) if file.endswith(".ipynb")],
        has_data=any(not file.endswith((".ipynb", f"/{BESIDE_NOTEBOOK}")) for file in lessons),
        python=python,
        intel_mac_python=min(python, requirements.LAST_PYTHON_FOR_OLD_TORCH),
        lab=requirements.LAB,
        loose=[line for library in needed for line in requirements.for_colab(library)],
        pinned=[line for lines in pins.values() for line in lines],
        conda=[requirements.for_conda(n) for n in pins if n in requirements.ON_CONDA_FORGE],
        torch={name: lines[0].partition(";")[0] for name, lines in pins.items()}.get("torch"),
    )
    return {"LICENSE": (template() / "LICENSE").read_bytes()} | texts | software | originals


def _title(course: Course) -> str:
    return " ".join((course.directory.course_id or course.root.resolve().name).split())


def _filled_in(**facts: object) -> dict[str, bytes]:
    files = {}
    for name in (loader := FileSystemLoader(TEXTS / "bundle")).list_templates():
        templates = Environment(
            loader=loader,
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
            newline_sequence="\r\n" if name.endswith(".bat.j2") else "\n",
        )
        files[name.removesuffix(".j2")] = templates.get_template(name).render(facts).encode()
    return files


def _with_url(name: str, content: bytes, url: str | None) -> bytes:
    notebook = merge.read(content)
    for cell in notebook["cells"]:
        if URL_LINE.search(source := "".join(cell["source"])):
            cell["source"] = URL_LINE.sub(lambda _: f"BUNDLE_URL = {json.dumps(url)}", source)
            return merge.as_bytes(notebook)
    warn(
        f"{name} has no BUNDLE_URL line, so it cannot fetch the zip. "
        "Give it the first code cell of a notebook from `perclib new`."
    )
    return content
