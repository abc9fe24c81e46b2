"""A question's rubric: its items, the mark that they add up to, and how it follows the source."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from rapidfuzz.fuzz import token_set_ratio

REWORDED = 70  # of 100: how alike the words of one item still are
ROUNDING = 0.005


@dataclass(frozen=True)
class Item:
    """One line of a rubric, which a marker can choose for an answer."""

    id: int
    points: float  # negative for a deduction
    criterion: str  # for the marker; it may give the answer away
    sentence: str  # for the student


@dataclass(frozen=True)
class Rubric:
    max_score: float
    from_full: bool  # marks count down from the maximum, or else up from 0
    items: tuple[Item, ...] = ()
    declared: tuple[Item, ...] = ()  # as the source last gave them, before any edit on the page
    retired: tuple[Item, ...] = ()  # taken out of the source, to be known again if they return
    next_id: int = 1  # an id is never used twice

    def chosen(self, ids: Collection[int]) -> list[Item]:
        return [item for item in self.items if item.id in ids]

    def score(self, ids: Collection[int]) -> float | None:
        """The mark that these items add up to. None if there is none: nobody has marked."""
        if not ids:
            return None
        total = self.max_score * self.from_full + sum(item.points for item in self.chosen(ids))
        return round(min(max(total, 0.0), self.max_score), 6)

    def costly(self, ids: Collection[int]) -> list[Item]:
        """The deductions that were made, and the credits that were not earned."""
        lost = [item for item in self.chosen(ids) if item.points < 0]
        if self.from_full or self.score(ids) in (None, self.max_score):
            return lost
        return lost + [item for item in self.items if item.points > 0 and item.id not in ids]

    def rivals(self, item: Item) -> list[int]:
        """The items that choosing this one takes away, as they cannot both be true.

        The first item of no points says that nothing is lost, or that nothing is earned. One that
        is worth all the points says the opposite.
        """
        way = -1 if self.from_full else 1
        counting = [each for each in self.items if each.points * way > 0]
        nothing = [each for each in self.items if not each.points][:1]
        alone = nothing + [each for each in counting if abs(each.points) >= self.max_score]
        others = counting + nothing if item in alone else alone if item in counting else []
        return [other.id for other in others if other != item]

    def adding(self, item: Item) -> "Rubric":
        items = (*self.items, replace(item, id=self.next_id))
        return replace(self, items=items, next_id=self.next_id + 1)

    def replacing(self, old: Item, new: Item | None) -> "Rubric":
        new = new and replace(new, id=old.id)
        items = (new if item == old else item for item in self.items)
        return replace(self, items=tuple(filter(None, items)))

    def following(self, source: "Rubric") -> "Rubric":
        """This rubric with the changes made in the source since. Other edits on the page stay."""
        if source.from_full != self.from_full:
            # Items that counted one way mean nothing the other way.
            return Rubric(source.max_score, source.from_full, next_id=self.next_id).following(
                source
            )
        old = self.scaled(source.max_score)
        shown = {item.id: item for item in old.items}
        twins, next_id = _twins(old.declared, old.retired, source.items), old.next_id
        declared, items = [], []
        for place, item in enumerate(source.items):
            twin = twins.get(place)
            declared.append(item := replace(item, id=twin.id if twin else next_id))
            next_id += twin is None
            edited = shown.get(item.id)
            if twin is None or twin in old.retired:
                items.append(item)
            elif edited or not _is_same(item, twin):
                items.append(_merged(item, twin, edited or twin))
        ours = {item.id for item in (*old.declared, *declared)}
        added = [item for item in old.items if item.id not in ours]
        retired = [item for item in (*old.retired, *old.declared) if item not in twins.values()]
        return Rubric(
            source.max_score, source.from_full, (*items, *added), (*declared,), (*retired,), next_id
        )

    def scaled(self, max_score: float) -> "Rubric":
        """The same rubric, out of other points."""
        if self.max_score in (0, max_score):
            return replace(self, max_score=max_score)
        items, declared, retired = (
            tuple(replace(i, points=rescaled(i.points, self.max_score, max_score)) for i in each)
            for each in (self.items, self.declared, self.retired)
        )
        return Rubric(max_score, self.from_full, items, declared, retired, self.next_id)


def rescaled(points: float, out_of: float, total: float) -> float:
    """An item's points for another total. A third that was rounded last time is still a third."""
    share = Fraction(points / out_of).limit_denominator(24)
    return round(share * float(total), 2) + 0.0


def _twins(
    declared: Sequence[Item], retired: Sequence[Item], new: Sequence[Item]
) -> dict[int, Item]:
    """For each place in `new`, the earlier item that it is, however it has been reworded."""
    found: dict[int, Item] = {}

    def match(earlier: Sequence[Item], is_twin: Callable[[Item, Item], bool]) -> None:
        for place, item in enumerate(new):
            free = [old for old in earlier if old not in found.values() and is_twin(old, item)]
            if free and place not in found:
                found[place] = free[0]

    match([*declared, *retired], lambda old, item: old.criterion == item.criterion)
    match([*declared, *retired], lambda old, item: old.sentence == item.sentence != "")
    left = [item for item in declared if item not in found.values()]
    if len(left) == len(new) - len(found):
        # Nothing was added or taken out, so these were reworded where they stand.
        match(left, lambda old, item: old.points == item.points)
        match(left, lambda old, item: declared.index(old) == new.index(item))
    else:
        match(left, lambda old, item: token_set_ratio(old.criterion, item.criterion) >= REWORDED)
    return found


def _is_same(one: Item, other: Item) -> bool:
    return _merged(one, other, other) == other


def _merged(source: Item, before: Item, edited: Item) -> Item:
    """Each field as the source has it now if that has changed, and otherwise as the page has."""
    return Item(
        source.id,
        edited.points if abs(source.points - before.points) < ROUNDING else source.points,
        edited.criterion if source.criterion == before.criterion else source.criterion,
        edited.sentence if source.sentence == before.sentence else source.sentence,
    )
