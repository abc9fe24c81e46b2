"""Puts each coded answer in its own cell, and leaves its copies and other versions unrun."""

from textwrap import dedent

from perckit.checking.reading.statements import Statement, commented_out, is_python, statements
from perclib.repair.answer_versions import Chooser, Version
from perclib.repair.draft import Cell, Draft, code_of
from perclib.repair.template import Place

Chosen = dict[str, Version]  # by the name that each defines
Brought = dict[Cell, list[Statement]]  # from each other cell, what belongs in an answer


class CodeAnswers:
    """Leaves exactly one cell in each answer's place; other copies become the student's own."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._chooser = draft, Chooser(draft)
        self._unwanted, self._rivals = self._chooser.unwanted, self._chooser.rivals

    def put_in_place(self) -> None:
        # Every choice is made on the notebook as it was handed in, before any cell changes.
        cells, places = self._draft.cells, self._draft.template.code_answers
        chosen = {place: self._chooser.choose(place) for place in places}
        mains = {place: self._main(place, chosen[place]) for place in places}
        brought = {place: self._bring(place, mains[place], chosen[place]) for place in places}
        for place, main in mains.items():
            for copy in self._draft.copies(place):
                if copy is not main:
                    self._demote(copy, place, main)
            main.source = self._compose(main, chosen[place], brought[place])
        cells += [main for main in mains.values() if main not in cells]
        for cell in self._draft.copies(None):
            if unwanted := self._unwanted[cell]:
                if cell not in self._rivals and unwanted >= set(statements(cell.source)):
                    cells.remove(cell)
                cell.source = commented_out(cell.source, unwanted)

    def _main(self, place: Place, chosen: Chosen) -> Cell:
        """The copy that holds most of the answer, or else a new blank one."""
        found = [c for c in self._draft.copies(place) if is_python(c.source) or not chosen]
        holders = [version.cell for version in chosen.values()]
        return max(
            reversed(found),
            key=lambda cell: (holders.count(cell), not place.is_untouched(cell.source)),
            default=Cell("code", place.released, place=place),
        )

    def _bring(self, place: Place, main: Cell, chosen: Chosen) -> Brought:
        brought: Brought = {}
        for donor in self._draft.cells:
            names = [name for name, version in chosen.items() if version.cell is donor]
            if donor is main or not names:
                continue
            touching = [s for s in donor.typed_code if any(map(s.touches, names))]
            wanted = [s for s in touching if not place.is_stub(s)]
            if donor.place in (None, place) and not all(s.is_definition for s in wanted):
                # A value depends on all that ran before it, so its whole working comes along.
                others = set(self._draft.template.names).difference(names)
                working = [s for s in statements(donor.source) if not s.is_placeholder]
                working = [s for s in working if s.lines.start <= wanted[-1].lines.start]
                wanted = [s for s in working if s in wanted or s.binds.isdisjoint(others)]
            brought[donor] = wanted
            self._unwanted[donor].update(wanted)
        return brought

    def _compose(self, main: Cell, chosen: Chosen, brought: Brought) -> str:
        """The main cell's text, with what was brought in the order in which it was written."""
        if not brought:
            return commented_out(main.source, self._unwanted[main])
        elsewhere = {name for name, version in chosen.items() if version.cell is not main}
        replaced = [s for s in statements(main.source) if s.is_raise or s.binds & elsewhere]
        lines = commented_out(dedent(main.source), self._unwanted[main].union(replaced)).split("\n")
        holds_some = len(elsewhere) < len(chosen)
        gap = replaced[-1].lines.stop if replaced and not holds_some else len(lines)
        first: list[str] = []
        then: list[str] = []
        for donor, wanted in brought.items():
            earlier = holds_some and self._chooser.number[donor] < self._chooser.number[main]
            (first if earlier else then).append(code_of(wanted))
        # What the student wrote stays to be seen, as a comment; the stub need not.
        stub = {n for s in replaced if s not in self._unwanted[main] for n in s.lines}
        above = [line for n, line in enumerate(lines[:gap]) if n not in stub]
        return "\n".join([*first, *above, *then, *lines[gap:]]).strip("\n")

    def _demote(self, copy: Cell, place: Place, main: Cell) -> None:
        """Make a spare copy the student's own cell, or drop it if it adds nothing."""
        copy.place = None
        found = statements(copy.source)
        self._unwanted[copy].update(s for s in found if s.is_raise or s.binds & {*place.names})
        kept = {statement.meaning for statement in statements(main.source)}
        own = [s for s in found if s not in self._unwanted[copy] and s.meaning not in kept]
        adds_nothing = not own if is_python(copy.source) else copy.source == main.source
        if adds_nothing and copy not in self._rivals:
            self._draft.cells.remove(copy)
