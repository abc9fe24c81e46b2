"""Works out the mark of one cell from a run, a mark by hand and today's points and rubric."""

from collections.abc import Iterator

from perclib.gradebook.cells import GradedCell
from perclib.gradebook.facts import Facts, HandMark, RubricVersion, Run
from perclib.gradebook.marks import Mark
from perclib.gradebook.reasons import Reason
from perclib.gradebook.rubrics import Rubric
from perclib.gradebook.work import WorkFacts


class Rubrics:
    """One cell's rubric as it is now, and as it has been."""

    def __init__(self, facts: Facts, cell: GradedCell) -> None:
        self.stored = [v.rubric for v in facts.of(RubricVersion, "") if v.cell == cell.path]
        last = self.stored[-1] if self.stored else Rubric(cell.max_score, cell.rubric.from_full)
        self.current = last.following(cell.rubric)

    def behind(self, mark: HandMark) -> Rubric:
        """The latest rubric that has all the items of this mark, out of today's points."""
        for rubric in (self.current, *reversed(self.stored)):
            if len(rubric.chosen(mark.items)) == len(mark.items):
                return rubric if rubric is self.current else rubric.scaled(self.current.max_score)
        return self.current

    def score(self, mark: HandMark) -> float | None:
        return self.behind(mark).score(mark.items) if mark.typed is None else mark.typed


def cell_mark(cell: GradedCell, rubrics: Rubrics, work: WorkFacts, never_lower: bool) -> Mark:
    """One cell's mark, in work that has been graded."""
    run, path = work.run, cell.path
    assert run
    now = auto = _scaled(run, cell)
    if never_lower and now is not None:
        same_code = (r for r in work.runs if r.work == run.work or r.code == run.code != "")
        auto = max([now, *(_scaled(each, cell) or 0.0 for each in same_code)])
    hand, lapsed = work.hand_mark(path), work.lapsed_mark(path)
    by_hand = rubrics.score(hand) if hand else None
    earned, extra = auto if by_hand is None else by_hand, (hand and hand.extra) or 0.0
    rubric = rubrics.behind(hand) if hand else rubrics.current
    items = hand.items if hand and hand.typed is None else ()
    test = next(
        (t for t in run.results if (t.notebook, t.cell) == (cell.notebook, cell.cell)), None
    )
    commented = map(work.hand_mark, dict.fromkeys((*cell.comment_paths.values(), path)))
    reviews = [*_on_hand_mark(cell, rubrics, hand, auto)] if hand else []
    if lapsed and run.notebooks and (cell.written or lapsed.extra or lapsed.typed != auto):
        text = f"The work for {cell.title} changed after it was marked by hand."
        reviews.append(Reason("lapsed", text, path, run.answer_digest(path)))
    return Mark(
        cell.notebook,
        cell.cell,
        cell.name,
        cell.written,
        score=None if earned is None else round(earned + extra, 6),
        max_score=cell.max_score,
        comment="\n\n".join(each.comment for each in commented if each and each.comment),
        verdict=test.verdict if test else None,
        answer=test.answer if test else "",
        title=cell.title,
        auto_score=auto,
        by_hand=by_hand,
        extra_credit=extra,
        credit=test.credit if test else "",
        kept_over=now if auto != now else None,
        unread=cell.notebook not in run.notebooks,
        applied=rubric.chosen(items),
        costly=rubric.costly(items) if items else [],
        hand=hand,
        lapsed=lapsed,
        reviews=reviews,
    )


def _scaled(run: Run, cell: GradedCell) -> float | None:
    """The automatic mark, scaled to today's points."""
    if cell.path not in run.scores:
        return None
    score, points = run.scores[cell.path]
    return round(score * cell.max_score / points, 6) if points not in (0, cell.max_score) else score


def _on_hand_mark(
    cell: GradedCell, rubrics: Rubrics, hand: HandMark, auto: float | None
) -> Iterator[Reason]:
    """Reviews of a hand mark whose rubric, points or automatic mark have changed since."""
    title, typed, points = cell.title, hand.typed, cell.max_score
    if typed is None:
        if rubrics.behind(hand) is not rubrics.current:
            text = f"The mark for {title} uses an item that is no longer in the rubric."
            yield Reason("rubric", text, cell.path, hand.answer)
    elif typed and hand.points not in (None, points):
        given = f"{title} was marked {typed:g} of {hand.points:g} by hand"
        text = f"{given}, and is now out of {points:g}."
        yield Reason("points", text, cell.path, hand.answer)
    elif not 0 <= typed <= points:
        text = f"{title} is marked {typed:g} by hand, but is out of {points:g}."
        yield Reason("points", text, cell.path, hand.answer)
    elif auto is not None and hand.auto is not None and auto not in (hand.auto, typed):
        text = (
            f"The automatic mark for {title} went from {hand.auto:g} to {auto:g} "
            f"after it was overruled with {typed:g}."
        )
        yield Reason("regraded", text, cell.path, hand.answer)
