"""`perclib audit`: prove that the checks catch and name wrong answers, and pass right ones."""

import ast
from functools import partial
from importlib.util import find_spec

from nbformat import NotebookNode

from perckit.checking.reading.statements import parse
from perclib.authoring.audit.exercise_audit import AuditResult, ExerciseAudit
from perclib.course.folder import Course
from perclib.course.regions import Regions
from perclib.course.settings import Audit
from perclib.course.source_notebooks import read_source_notebooks
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import exercise_cells
from perclib.terminal import progress, say, show_table

HEADINGS = ("exercise", "mistakes named", "styles passed", "mutants killed", "agree", "result")


def audit(course: Course, assignment: str | None = None) -> None:
    work, strict = [], Audit.of(course.config).strict
    regions = Regions(course.config)
    for name in [assignment] if assignment else course.assignments():
        catalogue = Catalogue.of(course.root, name)
        for notebook in (source.solved for source in read_source_notebooks(course, name)):
            for cells in exercise_cells(notebook, catalogue):
                imports = _imports_above(cells.test, notebook)
                work.append(
                    partial(ExerciseAudit, cells, imports, catalogue, regions, name in strict)
                )
    if not work:
        say("There is no exercise to audit: these notebooks have only ordinary nbgrader tests.")
        return

    findings = [prepare().run() for prepare in progress(work, "Auditing", len(work))]
    show_table(HEADINGS, map(_row, findings))
    for found in findings:
        for change, reason in found.survivors:
            if reason:
                say(f"{found.name}: mutant `{change}` is equivalent. {reason}")
        for advice in found.advice:
            say(f"Advice for {found.name}: {advice}.")
    if shortfalls := [f"{f.name}: {short}" for f in findings for short in f.shortfalls]:
        raise CourseError("\n".join(["These fall short.", *shortfalls]))
    named = sum(found.named for found in findings)
    killed = f"{sum(f.killed for f in findings)} of {sum(f.mutants for f in findings)}"
    say(f"{len(findings)} exercises pass: {named} mistakes named, {killed} mutants killed.")


def _row(found: AuditResult) -> tuple[str, ...]:
    return (
        found.name,
        f"{found.named}/{found.mistakes}",
        f"{found.accepted}/{found.styles}",
        f"{found.killed}/{found.mutants}",
        "no" if found.disagreements else "yes",
        "FALLS SHORT" if found.shortfalls else "ok",
    )


def _imports_above(test: NotebookNode, notebook: NotebookNode) -> str:
    above = notebook.cells[: notebook.cells.index(test)]
    return "\n".join(
        ast.unparse(statement)
        for cell in above
        if cell.cell_type == "code"
        for statement in parse(cell.source).body
        if isinstance(statement, ast.Import | ast.ImportFrom) and _is_installed(statement)
    )


def _is_installed(statement: ast.Import | ast.ImportFrom) -> bool:
    """Not a module that lies beside the notebook, or that the lesson writes as it runs."""
    names = [alias.name for alias in statement.names]
    modules = [statement.module or ""] if isinstance(statement, ast.ImportFrom) else names
    return all(module and find_spec(module.partition(".")[0]) for module in modules)
