"""A copy of the student's answer, to edit and run while the notebook stays as it is."""

import ast
import linecache
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy, deepcopy
from functools import lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from perckit.checking.editing.edits import Tree
from perckit.checking.rerun.answer_cell import AnswerCell
from perckit.checking.rerun.memory import CAN_CAP, has_large_data
from perckit.checking.running.observe import Namespace
from perckit.checking.running.own_modules import home_of

# An edit may bring in one of these, if the notebook has imported it. Others could do harm.
LIBRARIES = ("numpy", "torch", "math")


class AnswerCopy:
    """`names`, and every function, class and variable of the notebook that they reach."""

    def __init__(self, names: Sequence[str], namespace: Namespace) -> None:
        self.variables: dict[str, Any] = {"__name__": namespace.get("__name__", "__main__")}
        self.variables["__builtins__"] = __builtins__  # for C code that imports, as `x.mean()` may
        self.functions: list[Function] = []  # those whose source is at hand
        self.mentioned: set[str] = set()
        self._namespace = home_of(names[0], namespace)
        self._memo: dict[int, Any] = {}
        self.libraries = {
            name: value
            for name, value in self._namespace.items()
            if isinstance(value, ModuleType) and value.__name__ in LIBRARIES
        }
        self.variables |= self.libraries
        for name in names:
            self._take(name)
            if name in namespace and name not in self._namespace:
                self.variables[name] = namespace[name]

    def _take(self, name: str) -> None:
        if name in self._namespace and name not in self.variables:
            self.variables[name] = None
            try:
                self.variables[name] = self._copy(self._namespace[name])
            except Exception:
                # Sharing it would let an edit change it.
                del self.variables[name]

    def _copy(self, value: Any) -> Any:
        if id(value) in self._memo:
            return self._memo[id(value)]
        if isinstance(value, ModuleType):
            return value
        if isinstance(value, AnswerCell):
            return self._cell(value)
        if isinstance(value, type):
            is_own = value.__module__ == self._namespace.get("__name__") or any(
                getattr(member, "__globals__", None) is self._namespace
                for base in value.__mro__
                for member in vars(base).values()
            )
            return self._class(value) if is_own else value
        if isinstance(value, FunctionType):
            is_shared = value.__globals__ is not self._namespace and not value.__closure__
            return value if is_shared else self._function(value)
        if isinstance(value, staticmethod | classmethod):
            return type(value)(self._copy(value.__func__))
        if isinstance(value, property):
            return property(*map(self._copy, (value.fget, value.fset, value.fdel)))
        if hasattr(value, "cache_parameters"):
            return lru_cache(**value.cache_parameters())(self._copy(value.__wrapped__))
        self._copy(type(value))
        return deepcopy(value, self._memo)

    def _cell(self, original: AnswerCell) -> AnswerCell:
        copied = copy(original)
        copied.body = FunctionType(original.body.__code__, self.variables)
        self.mentioned.update(_names(original.body.__code__))
        start = original.start()
        tools = {n: v for n, v in start.items() if callable(v) or isinstance(v, ModuleType)}
        self.variables |= tools
        if original.statements() and (CAN_CAP or not has_large_data(start)):
            self.functions.append(CellFunction(copied, sorted(start.keys() - tools.keys())))
        return copied

    def _function(self, original: FunctionType) -> FunctionType:
        is_own = original.__globals__ is self._namespace
        home = self.variables if is_own else original.__globals__
        cells = tuple(CellType() for _ in original.__closure__ or ())
        copied = self._memo[id(original)] = FunctionType(original.__code__, home, closure=cells)
        vars(copied).update(vars(original))
        copied.__defaults__ = self._copy(original.__defaults__)
        copied.__kwdefaults__ = self._copy(original.__kwdefaults__)
        if is_own:
            if function := Function.of(copied):
                self.functions.append(function)
            for name in _names(original.__code__):
                self.mentioned.add(name)
                self._take(name)
        for cell, theirs in zip(cells, original.__closure__ or (), strict=True):
            with suppress(ValueError):
                held = theirs.cell_contents
                cell.cell_contents = self._copy(held) if is_own or callable(held) else held
        return copied

    def _class(self, original: type) -> type:
        slots = vars(original).get("__slots__", ())
        skipped = {"__dict__", "__weakref__", "_abc_impl", *slots}
        members = {name: value for name, value in vars(original).items() if name not in skipped}
        bases = tuple(map(self._copy, original.__bases__))
        copied: type = self._memo.get(id(original)) or type(original)(
            original.__name__, bases, members
        )
        self._memo[id(original)] = copied
        for name, value in members.items():
            if not name.startswith("__") or isinstance(value, FunctionType):
                setattr(copied, name, self._copy(value))
        return copied


class Function:
    """One function of the copy, with its syntax tree."""

    def __init__(self, live: FunctionType, node: ast.FunctionDef) -> None:
        self.live, self.node = live, node
        self.name, self.file = live.__code__.co_qualname, live.__code__.co_filename
        node.decorator_list, node.returns = [], None
        for parameter in ast.walk(node.args):
            if isinstance(parameter, ast.arg):
                parameter.annotation = None
        # A method is compiled within a class, for `super()` and private names to work.
        self._owner = self.name.rpartition(".")[0].rpartition(".")[2]
        module = ast.parse(f"class {self._owner}: pass" if self._owner else "")
        holder: Any = module.body[0] if self._owner else module
        holder.body = [node]
        self.tree = Tree(module)

    @classmethod
    def of(cls, live: FunctionType) -> "Function | None":
        code = live.__code__
        if "<" in code.co_qualname:
            return None
        with suppress(SyntaxError):
            for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))):
                if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                    start = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                    if start == code.co_firstlineno:
                        return cls(live, node)
        return None

    def line(self, number: int) -> str:
        return linecache.getline(self.file, number).strip()[:200]

    def rebuild(self, module: Any) -> None:
        """Make the function do what `module` says, which is an edited form of its tree."""
        made: dict[str, Any] = {}
        exec(compile(module, self.file, "exec"), self.live.__globals__, made)
        new = vars(made[self._owner])[self.node.name] if self._owner else made[self.node.name]
        new = getattr(new, "__func__", new)
        self.live.__code__, self.live.__defaults__ = new.__code__, new.__defaults__


class CellFunction(Function):
    """An answer's cell, as the body of a function of the variables that it starts from."""

    def __init__(self, cell: AnswerCell, variables: list[str]) -> None:
        node: Any = ast.parse(f"def cell({', '.join(variables)}): pass").body[0]
        node.body = cell.statements()
        super().__init__(cell.body, node)
        self.name, self._cell = cell.exercise, cell

    def rebuild(self, module: Any) -> None:
        self.live.__code__ = self._cell.compiled(module.body[0].body)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
