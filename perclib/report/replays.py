"""The replay of a failing case, which grading leaves in the outputs of the exercise's test."""

from markupsafe import Markup
from pydantic import TypeAdapter, ValidationError

from perckit.checking.replay.recording import Replay
from perckit.checking.replay.render import replay_html
from perckit.checking.replay.tracing import Event
from perclib.course.regions import CellJson
from perclib.gradebook.marks import Mark

AS_HANDED_IN = "This run uses your own answers to the earlier exercises, as you handed them in."

_replay = TypeAdapter(Replay)


def replay_of(cell: CellJson, mark: Mark | None) -> Markup:
    """The replay as HTML. It comes from the student's kernel, so it may be unreadable."""
    if not (mark and mark.verdict and mark.verdict.evidence and cell.get("outputs")):
        return Markup()
    stored = cell["outputs"][0].get("metadata", {})
    try:
        replay = _replay.validate_json(stored.get("replay", ""))
    except ValidationError:
        return Markup()
    _renumber(replay.calls, [line.strip() for line in mark.answer.split("\n")])
    is_other_case = replay.code != mark.verdict.evidence.code
    remark = AS_HANDED_IN if stored.get("followed_through") else ""
    return Markup(replay_html(replay, with_case=is_other_case, remark=remark))


def _renumber(events: list[Event], answer: list[str]) -> None:
    """Numbers lines as an editor does: a kernel skips the blank ones at a cell's top."""
    blank = next((number for number, line in enumerate(answer) if line), 0)
    for event in events:
        place = event.line + blank
        if event.line and answer[place - 1 : place] == [event.text.partition("\n")[0].strip()]:
            event.line = place
        _renumber(event.inside, answer)
