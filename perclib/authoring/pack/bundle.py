"""What students get: notebooks, their checks and a way to start, in a zip that pip can install."""

import hashlib
import json
import re
from importlib.metadata import requires, version
from urllib.parse import urlsplit

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from packaging.requirements import Requirement

from perclib.authoring.build.products import Products, notebook_bytes
from perclib.authoring.pack.archive import TEXTS, tree
from perclib.authoring.pack.imports import imported_by, libraries, uses_subject
from perclib.course.folder import Course, template
from perclib.course.kit_imports import KIT, SUBJECT
from perclib.course.source_notebooks import read_source_notebooks
from perclib.errors import CourseError
from perclib.terminal import warn

# Colab's are this old, and a newer ipywidgets than its own cannot be shown there.
OLDEST = {"anywidget": "0.9", "ipywidgets": "7.7", "matplotlib": "3.9"}
# Any other library may go by another name on conda-forge, so conda leaves it to pip.
ON_CONDA_FORGE = {"torch": "pytorch-cpu", "torchvision": "torchvision"} | {
    name: name for name in (*OLDEST, "numpy", "pandas", "scikit-learn", "scipy", "seaborn", "tqdm")
}
URL_LINE = re.compile(r'^BUNDLE_URL = ".*?"', re.MULTILINE)


def bundle_name(course: Course) -> str:
    return f"{_slug(_title(course)) or 'course'}-lessons"


def bundle(
    course: Course, assignments: list[str], zip_name: str, url: str | None = None
) -> dict[str, bytes]:
    """Bundles of one course may be unzipped over each other, or installed one after another."""
    if url and (urlsplit(url).scheme not in ("http", "https") or not re.fullmatch(r"[!-~]+", url)):
        raise CourseError(f"--url must be a web address that begins with https://, not {url!r}.")
    files = {"LICENSE": (template() / "LICENSE").read_bytes()}
    imported, needed = set(), set()
    for assignment in assignments:
        files |= _released(course, assignment, url)
        names = imported_by(course, assignment)
        if keys := files.get(f"{assignment}/checks.json"):
            files[f"perckit/keys/{assignment}.json"] = keys
        imported |= names
        needed |= set(needs := libraries(names))
        lines = ["-e .", "jupyterlab>=4,<5", *map(_requirement, needs), ""]
        files[f"requirements/{assignment}.txt"] = "\n".join(lines).encode()
    files |= tree(SUBJECT, KIT.name) if uses_subject(imported) else {}
    files |= tree(KIT, KIT.name, [SUBJECT.name, "keys"])

    name = bundle_name(course)
    files |= _filled_in(
        title=_title(course),
        name=name,
        # Under one name, pip would remove the last bundle's checks as it installed the next.
        package=f"{name}-{hashlib.sha256(repr(assignments).encode()).hexdigest()[:8]}",
        version=version("perclib"),
        zip_name=zip_name,
        url=url,
        notebooks=[file for file in sorted(files) if file.endswith(".ipynb")],
        has_data=any(_is_data(file, assignments) for file in files),
        requirements={library: _requirement(library) for library in sorted(needed)},
        on_conda_forge=ON_CONDA_FORGE,
    )
    return {f"{name}/{file}": content for file, content in files.items()}


def _title(course: Course) -> str:
    return " ".join((course.directory.course_id or course.root.resolve().name).split())


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


def _is_data(file: str, assignments: list[str]) -> bool:
    return file.split("/")[0] in assignments and not file.endswith((".ipynb", "/checks.json"))


def _requirement(library: str) -> str:
    """No newer a major release than the grader's."""
    ours = [each for each in map(Requirement, requires("perclib") or []) if each.name == library]
    bounds = [f">={OLDEST[library]}"] if library in OLDEST else []
    bounds += [str(bound) for each in ours for bound in each.specifier if bound.operator == "<"]
    return library + ",".join(bounds)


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


def _released(course: Course, assignment: str, url: str | None) -> dict[str, bytes]:
    """An edited release may hold the answers that the instructor typed while trying it."""
    folder = course.path("release", assignment)
    notebooks = {f"{s.id}.ipynb": s.released for s in read_source_notebooks(course, assignment)}
    expected = Products(course.directory.ignore)
    expected.files = {folder / name: notebook_bytes(each) for name, each in notebooks.items()}
    if expected.stale() or set(folder.glob("*.ipynb")) - set(expected.files):
        raise CourseError(
            f"The release of {assignment} is missing, or is not what source/ makes. "
            "Run `perclib build` first."
        )
    files = tree(folder, assignment, course.directory.ignore)
    for name, notebook in notebooks.items() if url else ():
        if cell := next((c for c in notebook.cells if URL_LINE.search(c.source)), None):
            cell.source = URL_LINE.sub(lambda _: f"BUNDLE_URL = {json.dumps(url)}", cell.source)
            files[f"{assignment}/{name}"] = notebook_bytes(notebook)
        else:
            warn(
                f"{assignment}/{name} has no BUNDLE_URL line, so it cannot fetch the zip. "
                "Give it the first code cell of a notebook from `perclib new`."
            )
    return files
