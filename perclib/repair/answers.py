"""Put each coded answer in its own cell, and leave its copies and rivals unrun."""

from textwrap import dedent

from perckit.checking.reading.statements import Statement, commented_out, is_python, statements
from perclib.repair.candidates import Candidate, Candidates
from perclib.repair.findings import Findings
from perclib.repair.matching import copies
from perclib.repair.reading import Cell
from perclib.repair.template import Place, Template


class CodeAnswers:
    """Leaves exactly one cell in each answer's place; other copies become the student's own."""

    def __init__(self, cells: list[Cell], template: Template, findings: Findings) -> None:
        self._cells, self._template = cells, template
        self._candidates = Candidates(cells, template, findings)
        self._unwanted, self._rivals = self._candidates.unwanted, self._candidates.rivals

    def put_in_place(self) -> None:
        # Every choice is made on the notebook as it was handed in, before any cell changes.
        places = self._template.code_answers
        chosen = {place: self._candidates.choose_all(place) for place in places}
        mains = {place: self._main(place, chosen[place]) for place in places}
        brought = {p: self._bring(p, mains[p], chosen[p], list(mains.values())) for p in places}
        for place, main in mains.items():
            for copy in copies(self._cells, place):
                if copy is not main:
                    self._demote(copy, place, main)
            main.source = self._compose(main, chosen[place], brought[place])
            main.place = place.index
        self._cells += [main for main in mains.values() if main not in self._cells]
        for cell, unwanted in self._unwanted.items():
            if unwanted and cell in self._cells and cell.place is None:
                if cell not in self._rivals and unwanted >= set(statements(cell.source)):
                    self._cells.remove(cell)
                cell.source = commented_out(cell.source, unwanted)

    def _main(self, place: Place, chosen: dict[str, Candidate]) -> Cell:
        found = [c for c in copies(self._cells, place) if is_python(c.source) or not chosen]
        holders = [candidate.cell for candidate in chosen.values()]
        return max(
            reversed(found),
            key=lambda cell: (holders.count(cell), not place.is_untouched(cell.source)),
            default=Cell("code", place.released),
        )

    def _bring(
        self, place: Place, main: Cell, chosen: dict[str, Candidate], mains: list[Cell]
    ) -> dict[Cell, list[Statement]]:
        """From each other cell, the statements that belong in this answer."""
        brought: dict[Cell, list[Statement]] = {}
        for donor in self._cells:
            names = [name for name, candidate in chosen.items() if candidate.cell is donor]
            if donor is main or not names:
                continue
            typed = self._candidates.typed(donor)
            stubs = [s for s in typed if s.is_placeholder or (s.is_definition and place.gave(s))]
            wanted = [s for s in typed if any(map(s.touches, names)) and s not in stubs]
            is_spare = donor not in mains and donor.place in (None, place.index)
            if is_spare and not all(s.is_definition for s in wanted):
                # A value depends on all that ran before it, so its whole working comes along.
                others = set(self._template.names).difference(names)
                working = [s for s in statements(donor.source) if not s.is_placeholder]
                working = [s for s in working if s.lines.start <= wanted[-1].lines.start]
                wanted = [s for s in working if s in wanted or s.binds.isdisjoint(others)]
            brought[donor] = wanted
            self._unwanted[donor].update(wanted)
        return brought

    def _compose(
        self, main: Cell, chosen: dict[str, Candidate], brought: dict[Cell, list[Statement]]
    ) -> str:
        if not brought:
            return commented_out(main.source, self._unwanted[main])
        elsewhere = {name for name, candidate in chosen.items() if candidate.cell is not main}
        replaced = [s for s in statements(main.source) if s.is_raise or s.binds & elsewhere]
        source = commented_out(dedent(main.source), self._unwanted[main].union(replaced))
        lines = source.split("\n")
        holds_some = len(elsewhere) < len(chosen)
        gap = replaced[-1].lines.stop if replaced and not holds_some else len(lines)
        position = self._candidates.position
        first: list[str] = []
        then: list[str] = []
        for donor, wanted in brought.items():
            earlier = holds_some and position[donor] < position[main]
            (first if earlier else then).extend({s.lines: s.text for s in wanted}.values())
        # What the student wrote stays to be seen, as a comment; the stub need not.
        stub = {n for s in replaced if s not in self._unwanted[main] for n in s.lines}
        above = [line for n, line in enumerate(lines[:gap]) if n not in stub]
        return "\n".join([*first, *above, *then, *lines[gap:]]).strip("\n")

    def _demote(self, copy: Cell, place: Place, main: Cell) -> None:
        copy.place = None
        found = statements(copy.source)
        self._unwanted[copy].update(s for s in found if s.is_raise or s.binds & {*place.names})
        kept = {statement.meaning for statement in statements(main.source)}
        own = [s for s in found if s not in self._unwanted[copy] and s.meaning not in kept]
        adds_nothing = not own if is_python(copy.source) else copy.source == main.source
        if adds_nothing and copy not in self._rivals:
            self._cells.remove(copy)
