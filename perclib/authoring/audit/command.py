"""`perclib audit`: prove that the checks catch and name wrong answers, and pass right ones."""

from importlib.util import find_spec

from nbformat import NotebookNode

from perckit.checking.reading.statements import statements
from perclib.authoring.audit.exercise_audit import ExerciseAudit
from perclib.course.folder import Course
from perclib.course.settings import Audit
from perclib.course.source_notebooks import read_source_notebooks
from perclib.errors import refuse
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import exercise_cells
from perclib.terminal import progress, say, show_table

HEADINGS = ("exercise", "mistakes named", "styles passed", "mutants killed", "agree", "result")


def audit(course: Course, assignment: str | None = None) -> None:
    audits, strict = [], Audit.of(course.config).strict
    for name in [assignment] if assignment else course.assignments():
        catalogue = Catalogue.of(course.root, name)
        for notebook in (source.solved for source in read_source_notebooks(course, name)):
            for cells in exercise_cells(notebook, catalogue):
                imports = _imports_above(cells.test, notebook)
                audits.append(ExerciseAudit(cells, imports, catalogue, name in strict))
    if not audits:
        say("There is no exercise to audit: these notebooks have only ordinary nbgrader tests.")
        return

    for each in progress(audits, "Auditing", len(audits)):
        each.run(course.key_store)
    show_table(HEADINGS, map(_row, audits))
    for each in audits:
        for change, reason in each.equivalent.items():
            say(f"{each.name}: mutant `{change}` is equivalent. {reason}")
    for advice in dict.fromkeys(advice for each in audits for advice in each.advice):
        say(f"Advice for {', '.join(a.name for a in audits if advice in a.advice)}: {advice}.")
    shortfalls = (f"{each.name}: {short}" for each in audits for short in each.shortfalls)
    refuse(dict.fromkeys(shortfalls), "These fall short.")
    named = sum(len(each.named) for each in audits)
    killed = [is_killed for each in audits for is_killed in each.killed]
    say(
        f"{len(audits)} exercises pass: {named} mistakes named, "
        f"{sum(killed)} of {len(killed)} mutants killed."
    )


def _row(found: ExerciseAudit) -> tuple[str, ...]:
    tried = found.named.values(), found.accepted, found.killed
    return (
        found.name,
        *(f"{sum(each)}/{len(each)}" for each in tried),
        "yes" if found.agrees else "no",
        "FALLS SHORT" if found.shortfalls else "ok",
    )


def _imports_above(test: NotebookNode, notebook: NotebookNode) -> str:
    """Less any of a module that lies beside the notebook, or that the lesson writes as it runs."""
    above = notebook.cells[: notebook.cells.index(test)]
    code = (each for cell in above if cell.cell_type == "code" for each in statements(cell.source))
    return "\n".join(s.meaning for s in code if s.modules and all(map(find_spec, s.modules)))
