"""`perclib similar`: a page of evidence for the instructor. It changes no mark."""

import json
from collections.abc import Sequence
from pathlib import Path

from perclib.course.folder import Course
from perclib.course.git_ignore import keep_out_of_git
from perclib.errors import CourseError
from perclib.grading.assignment import Assignment
from perclib.report.command import REPORTS
from perclib.similarity.authors import earlier_term, model_answers, the_class
from perclib.similarity.material import OwnMaterial
from perclib.similarity.page import evidence_page, leak_warnings
from perclib.similarity.ranking import Ranking
from perclib.terminal import say, show_table, warn

MOST_PRINTED = 10


def similar(
    course: Course, assignment: str, output: Path | None = None, earlier: Sequence[Path] = ()
) -> None:
    if output and (output.suffix.lower() not in (".html", ".json") or not output.parent.is_dir()):
        raise CourseError(f"-o {output} must name a .html or .json file in a folder that exists.")
    loaded = Assignment(course, assignment)
    terms = [author for folder in earlier for author in earlier_term(loaded, folder)]
    if not (students := the_class(loaded)):
        raise CourseError(f"Nobody has handed in an answer to {assignment}. Run `perclib collect`.")
    ranking = Ranking([*students, *terms, model_answers(loaded)], OwnMaterial.of(loaded))

    if output:
        keep_out_of_git(course, output)
    output = output or course.root / REPORTS / f"{assignment}-similar.html"
    output.parent.mkdir(exist_ok=True)
    rows = [([author.id for author in pair.authors], pair.score) for pair in ranking.pairs]
    if output.suffix.lower() == ".json":
        text = json.dumps([{"students": ids, "score": score} for ids, score in rows], indent=2)
    else:
        text = evidence_page(loaded, ranking)
    output.write_text(text + "\n", "utf-8", "replace")

    if rows:
        shown = [(*ids, f"{score:.0f}") for ids, score in rows[:MOST_PRINTED]]
        show_table(("student", "shares unusual material with", "score"), shown)
        say(f"Pairs that stand out among {len(students)} students: {len(rows)}.")
        say("This is evidence to read, not a finding against anyone.")
    else:
        say(f"Nothing stands out among {len(students)} students.")
    for caution in leak_warnings(loaded, ranking):
        warn(caution)
    say(f"Wrote {output}, for you alone.")
