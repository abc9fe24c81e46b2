"""The questions, and their answers: which to mark next, one in full, or a list of all."""

import gc
from collections import Counter

from perclib.gradebook.cells import GradedCell
from perclib.marking.api.replies import mark_json, member_json, progress_json, rubric_json
from perclib.marking.api.request import Json, Request
from perclib.marking.assignment import Marking
from perclib.marking.groups import Group
from perclib.marking.links import INSTRUCTOR
from perclib.marking.order import disagreements, first_to_show, next_to_show

MOST_COMMENTS = 30
EXCERPT = 300  # characters


def overview(marking: Marking, request: Request) -> Json:
    def described(question: GradedCell) -> Json:
        progress = progress_json(marking.groups(question)) if question.written else None
        return {"key": question.path, "title": question.title, "progress": progress}

    return {
        "assignment": marking.gradebook.assignment,
        "marker": request.marker,
        "instructor": request.marker == INSTRUCTOR,
        "questions": [described(question) for question in marking.questions],
        "reading": bool(marking.results.to_come),
        "reviews": sum(bool(work.reviews) for work in marking.results.works.values()),
    }


def read_more(marking: Marking, request: Request) -> Json:
    """Reads another batch of the class. A tab asks for these while its marker works."""
    marking.results.update(batches=1)
    gc.freeze()  # Searching the class's results for garbage would hold up an answer.
    return {"reading": bool(marking.results.to_come)}


def question(marking: Marking, request: Request) -> Json:
    asked = marking.question(request.question)
    about = {"key": asked.path, "title": asked.title, "kind": marking.rendering.kind(asked)}
    return about | marking.rendering.question(asked)


def next_answer(marking: Marking, request: Request) -> Json:
    """Opens an answer that nobody holds and this tab has not skipped, most like the `last`."""
    asked = marking.question(request.question)
    groups, held = marking.groups(asked), marking.holds.others(request.tab, asked.path)
    free, taken = [], []
    for group in groups:
        if _holder(group, held):
            taken.append(group[0].text)
        elif group[0].state in ("waiting", "wrong") and not _is_passed(group, request):
            free.append(group)
    if marking.results.to_come and not (free and asked.written):
        marking.results.read_whole_class()
        return next_answer(marking, request)
    if not free:
        marking.holds.release(request.tab)
        return {"done": True}
    texts = [group[0].text for group in free]
    if not asked.written:
        chosen = max(free, key=lambda group: (group[0].state == "waiting", len(group)))
    elif request.last in marking.results.works:
        marked = (first for first, *_ in groups if first.state == "marked")
        marks = {each.text: (each.choice.items, each.choice.typed) for each in marked}
        chosen = free[next_to_show(marking.answer(asked, request.last).text, texts, marks)]
    else:
        model = " ".join(
            cell["source"] for cell in marking.rendering.question_cells(asked)["model"]
        )
        chosen = free[first_to_show(model, texts, taken)]
    return _opened(marking, request, groups, chosen[0].alias)


def answer(marking: Marking, request: Request) -> Json:
    """Opens one student's answer, with the rest of its group unless asked for `alone`."""
    marking.work(request.id)  # which may be still to read
    groups = marking.groups(marking.question(request.question))
    return _opened(marking, request, groups, request.id)


def work(marking: Marking, request: Request) -> Json:
    cell = marking.question(request.question)
    return {"html": marking.rendering.notebook(marking.work(request.id), cell.notebook, cell.cell)}


def hold(marking: Marking, request: Request) -> Json:
    """Renews a tab's hold on the answers that it shows. With no members, it lets go."""
    if not request.members:
        marking.holds.release(request.tab)
        return {}
    asked = marking.question(request.question)
    marking.holds.take(request.tab, request.marker, asked.path, (m.id for m in request.members))
    return {"rubric": rubric_json(marking.rubric(asked))}


def listing(marking: Marking, request: Request) -> Json:
    """Every answer to a question, and the near-identical ones whose marks differ."""

    def row(group: Group, length: int | None = EXCERPT) -> Json:
        return mark_json(group[0]) | {
            "label": marking.label(group[0].alias, request.names),
            "size": len(group),
            "state": group[0].state,
            "text": group[0].text[:length],
            "heldBy": _holder(group, held),
        }

    marking.results.read_whole_class()
    asked = marking.question(request.question)
    groups, held = marking.groups(asked), marking.holds.others(request.tab, asked.path)
    marked = [group for group in groups if group[0].mark.by_hand is not None and group[0].text]
    scored = [(group[0].text, group[0].mark.by_hand or 0.0) for group in marked]
    pairs = disagreements(scored)
    return {
        "progress": progress_json(groups),
        "rubric": rubric_json(marking.rubric(asked)),
        "rows": [row(group) for group in groups],
        "pairs": [[row(marked[i], None), row(marked[j], None)] for i, j in pairs],
    }


def _is_passed(group: Group, request: Request) -> bool:
    """Whether the tab has skipped all of it. Others may have joined it since it was shown."""
    return all(each.alias in request.passed for each in group)


def _holder(group: Group, held: dict[str, str]) -> str | None:
    return next((held[each.alias] for each in group if each.alias in held), None) if held else None


def _opened(marking: Marking, request: Request, groups: list[Group], alias: str) -> Json:
    asked = marking.question(request.question)
    shown, held = marking.answer(asked, alias), marking.holds.others(request.tab, asked.path)
    group = [shown] if request.alone else next(g for g in groups if g[0].group == shown.group)
    marking.holds.take(request.tab, request.marker, asked.path, (each.alias for each in group))
    comments = Counter(each[0].choice.comment for each in groups if each[0].choice.comment)
    return mark_json(shown) | {
        "question": asked.path,
        "label": marking.label(alias, request.names),
        "members": [member_json(each) for each in group],
        "html": marking.rendering.answer(shown.work, asked),
        "heldBy": _holder(group, held),
        "reasons": [each.text for each in shown.work.reviews if not each.cell],
        "doubt": " ".join(each.text for each in shown.mark.reviews),
        "rubric": rubric_json(marking.rubric(asked)),
        "progress": progress_json(groups),
        "reading": bool(marking.results.to_come),
        "comments": [comment for comment, _ in comments.most_common(MOST_COMMENTS)],
    }
