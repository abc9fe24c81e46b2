"""A student's cell as something that a case can call, as it calls a function."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from copy import deepcopy
from types import CodeType, FunctionType
from typing import Any

from perckit.checking.expectations.key import Key
from perckit.checking.kinds.plots import drawing, unseen_figures
from perckit.checking.reading.dependencies import (
    WithoutSaving,
    answer_place,
    as_last_checked,
    needed_cells,
    only_shows,
    written,
)
from perckit.checking.reading.statements import (
    Statement,
    binds,
    is_python,
    parse,
    reads,
    statements,
)
from perckit.checking.rerun.memory import has_large_data, memory_cap
from perckit.checking.rerun.other_data import abridged, other_values
from perckit.checking.results.values import as_value, digest
from perckit.checking.running.observe import NOTEBOOK, NotSet
from perckit.checking.running.seeding import borrowed_generators
from perckit.checking.running.sources import cell_file

Scope = dict[str, Any]
# These speak to the student, and so do nothing when a cell is run again.
SILENCED = dict.fromkeys(("check", "hint", "solved", "display"), lambda *_, **__: True)


class TypedIn(Exception):
    """The answer's cell only states a result that it was meant to work out."""


class AnswerCell:
    """Runs the cell that sets `variables`, or else that draws, and gives their values.

    The `cells` above that it depends on run first, so that the student's own helpers follow the
    data. All of it happens in a scratch scope, and the notebook's `namespace` is left alone.
    """

    def __init__(
        self, exercise: str, variables: Sequence[str], cells: Sequence[str], namespace: Scope
    ) -> None:
        self.exercise, self.variables, self._namespace = exercise, variables, namespace
        cells = as_last_checked(exercise, cells)
        place = answer_place(exercise, variables, cells)
        self._cells, self._later = (
            ([], []) if place is None else (cells[: place + 1], cells[place + 1 :])
        )
        self.source = self._cells[-1] if self._cells else ""
        self._above, self.reads = needed_cells(self._cells, variables)
        self._scopes: dict[str, tuple[Scope, Scope]] = {}
        # A function only so that the search for a wrong line can swap its code.
        self.body = FunctionType(compile("", "<blank>", "exec"), namespace)
        with suppress(SyntaxError):
            self.body.__code__ = self.compiled(self.statements())

    def __call__(self, /, **inputs: object) -> Any:
        """Runs the cell with these values for its variables, wherever the cells above set them."""

        def impose(statement: Statement | None, scope: Scope) -> None:
            names = inputs.keys() & written(statement) if statement else inputs
            scope |= {name: deepcopy(inputs[name]) for name in names}

        return self._run(digest(as_value(inputs)), impose)

    def on_data(self, seed: int = 0, *names: str, resample: bool = False) -> Any:
        """As `on_data_in_full`, with a large result abridged."""
        result = self.on_data_in_full(seed, *names, resample=resample)
        return tuple(map(abridged, result)) if len(self.variables) > 1 else abridged(result)

    def on_data_in_full(self, seed: int = 0, *names: str, resample: bool = False) -> Any:
        """Runs the cell with other values in `names`, from where they are loaded or made."""
        derived: set[str] = set()

        def vary(statement: Statement | None, scope: Scope) -> None:
            if statement and not derived.isdisjoint(statement.uses_now):
                derived.update(statement.binds)
            elif statement:
                for name in statement.binds & scope.keys() & {*names}:
                    scope[name] = other_values(scope[name], seed, resample)
                    derived.add(name)

        return self._run(repr((seed, names, resample)), vary)

    def worked_out(self) -> "AnswerCell":
        """Itself, unless the result is typed in. For answers that no other data can test."""
        if self.is_typed_in and not any(each.is_raise for each in statements(self.source)):
            raise TypedIn
        return self

    @property
    def is_typed_in(self) -> bool:
        nodes = [each.node for each in statements(self.source) if written(each) & {*self.variables}]
        nodes = [node for node in nodes if not ast.unparse(node).endswith("= ...")]
        return bool(nodes) and all(map(_is_literal, nodes))

    def statements(self) -> list[ast.stmt]:
        """The cell's code to run. For variables, it ends where they are set, and shows nothing."""
        found = statements(self.source)
        setting = [i for i, each in enumerate(found) if written(each) & {*self.variables}]
        body = WithoutSaving().visit(parse(self.source)).body
        is_finished = setting and not any(each.is_raise for each in found)
        kept = body[: setting[-1] + 1] if is_finished else body
        return [node for node in kept if not (self.variables and only_shows(node))]

    def compiled(self, body: list[ast.stmt]) -> CodeType:
        code = compile(ast.Module(body, []), cell_file(self.source), "exec", dont_inherit=True)
        return code.replace(co_name="your cell", co_qualname="your cell")

    def start(self) -> Scope:
        """The variables that the cell started from, in the first case that was run."""
        first = next((start for _, start in self._scopes.values()), {})
        return {name: value for name, value in first.items() if not name.startswith("__")}

    def caveat(self) -> str:
        """Why the result may be wrong though the cell is right, going by the order of the runs."""
        is_changed = {name for cell in self._later for name in binds(cell)}
        if stale := sorted(is_changed & reads(self.source)):
            return f"You have set `{stale[0]}` since you ran this answer's cell. Run it again."
        if self.source in self._above and binds(self.source) & reads(self.source):
            return (
                "This cell changes variables that it reads, and you have run it more than once. "
                "Run the notebook from the top to here, then check again."
            )
        return ""

    def run_above(self, after_each: Callable[[Statement | None, Scope], None]) -> Scope:
        """The variables that the cell starts from. `after_each` statement, it may change them."""
        everything = [each for cell in self._cells for each in statements(cell)]
        bound = {name for each in everything for name in each.binds}.union(self.variables)
        # What no cell shows the making of, such as the result of a magic, is borrowed.
        scope = _copies(self._namespace, self.reads - bound) | {"__name__": "__main__"}
        for each in (s for s in everything if s.is_import and s.binds & {"*", *self.reads}):
            with suppress(Exception):
                exec(each.meaning, scope)
        scope |= {name: SILENCED[name] for name in self.reads & SILENCED.keys()}
        after_each(None, scope)
        for cell in self._above:
            nodes = WithoutSaving().visit(parse(cell)).body
            # As in a notebook, an error ends its cell and no more.
            with suppress(Exception), _seeded(), unseen_figures():
                for statement, node in zip(statements(cell), nodes, strict=True):
                    if not only_shows(node) and not (
                        statement.is_import and statement.binds & SILENCED.keys()
                    ):
                        exec(compile(ast.Module([node], []), cell_file(cell), "exec"), scope)
                        after_each(statement, scope)
        return scope

    def _run(self, case: str, after_each: Callable[[Statement | None, Scope], None]) -> Any:
        if not self.source:
            raise NotSet(self.variables[0] if self.variables else "")
        if not is_python(self.source):
            raise SyntaxError("Python cannot read the cell")
        if case not in self._scopes:
            scope = self.run_above(after_each)
            self._scopes[case] = scope, dict(scope)
        # The same dict each time, since the functions that were defined above look things up in it.
        scope, start = self._scopes[case]
        code, home = self.body.__code__, self.body.__globals__
        is_edited = home is not self._namespace
        scope.clear()
        scope |= home if is_edited else {}
        scope |= start | _copies(start, {*self.reads, *self.variables, *code.co_names})
        scope[NOTEBOOK] = home
        cap = memory_cap() if is_edited and has_large_data(start) else nullcontext()
        with _seeded(), cap, unseen_figures() if self.variables else drawing() as drawn:
            exec(code, scope)
        if unset := [name for name in self.variables if name not in scope]:
            raise NotSet(unset[0])
        values = tuple(scope[name] for name in self.variables) or (drawn,)
        return values if len(values) > 1 else values[0]


def bind_cell(key: Key, namespace: Any, cells: Sequence[str]) -> None:
    """If the key's answer is a cell, find it among `cells`, and let its cases call it."""
    if key.is_cell:
        namespace[key.names[0]] = AnswerCell(key.name, key.defines, cells, namespace)


@contextmanager
def _seeded() -> Iterator[None]:
    """Seeds one cell, so that what it draws does not depend on which others are run."""
    with borrowed_generators() as seed:
        seed(0)
        yield


def _is_literal(node: ast.stmt) -> bool:
    text = ast.unparse(node.value) if isinstance(node, ast.Assign) else ""
    with suppress(ValueError, SyntaxError):
        ast.literal_eval(re.sub(r"\bnp\.(array|float64|int64)\b", "", text))
        return True
    return False


def _copies(variables: Mapping[str, Any], names: set[str]) -> Scope:
    found = {name: variables[name] for name in names if name in variables}
    memo: dict[int, Any] = {}
    for name, value in found.items():
        with suppress(Exception):
            found[name] = deepcopy(value, memo)
    return found
