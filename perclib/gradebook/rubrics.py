"""A question's rubric: its items, the mark that they add up to, and how it follows the source."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace


@dataclass(frozen=True)
class Item:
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
    next_id: int = 1  # an id is never used twice

    def chosen(self, ids: Collection[int]) -> list[Item]:
        return [item for item in self.items if item.id in ids]

    def score(self, ids: Collection[int]) -> float | None:
        """None if no item is chosen: nobody has marked that answer."""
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

    def is_up_to_date(self, source: "Rubric") -> bool:
        def declaration(rubric: Rubric, items: tuple[Item, ...]) -> object:
            return rubric.max_score, rubric.from_full, [replace(item, id=0) for item in items]

        return declaration(self, self.declared) == declaration(source, source.items)

    def following(self, source: "Rubric", used: Collection[int]) -> "Rubric":
        """With what the source has changed since. Edits made on the page outlast the rest.

        An item is still the same one while either its criterion or its sentence is. One that has
        left the source stays for as long as a mark uses it.
        """
        current = {item.id: item for item in self.items}
        unmatched, next_id = list(self.declared), self.next_id
        declared, items = [], []
        for item in source.items:
            twins = [old for old in unmatched if old.criterion == item.criterion]
            twins += [old for old in unmatched if old.sentence == item.sentence != ""]
            if twins:
                unmatched.remove(twins[0])
                item = replace(item, id=twins[0].id)
            else:
                item, next_id = replace(item, id=next_id), next_id + 1
            declared.append(item)
            edited = current.pop(item.id, None)
            items.append(edited if item in self.declared else item)
        gone = {item.id for item in unmatched} - set(used)
        kept = (*filter(None, items), *(item for item in current.values() if item.id not in gone))
        return replace(source, items=kept, declared=tuple(declared), next_id=next_id)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Rubric":
        fields = json.loads(text)
        lists = {key: tuple(Item(**item) for item in fields[key]) for key in ("items", "declared")}
        return cls(**fields | lists)
