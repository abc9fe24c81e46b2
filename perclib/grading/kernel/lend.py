"""Put other definitions in the place of a student's."""

import ast
from collections.abc import Sequence
from types import FunctionType
from typing import Any


def lend(source: str, names: Sequence[str], namespace: dict[str, Any]) -> None:
    """Take `names` ("train", "Perceptron.grad") from `source`, and leave all else as it is."""
    # The helpers of `source` stay in this copy, and the student's own keep their names.
    scope = dict(namespace)
    # No file has this name, so a traceback has no line to show.
    exec(compile(ast.parse(source), "<lent>", "exec"), scope)
    for name in names:
        owner, _, method = name.partition(".")
        if method and isinstance(namespace.get(owner), type):
            _graft(scope[owner], method, namespace[owner])
            scope[owner] = namespace[owner]
        else:
            namespace[owner] = scope[owner]


def _graft(model: type, method: str, onto: type) -> None:
    """Change the class in place, so that its subclasses and instances follow."""
    function = vars(model)[method]
    if isinstance(function, FunctionType) and function.__closure__:
        # A bare super() finds its class here.
        function.__closure__[function.__code__.co_freevars.index("__class__")].cell_contents = onto
    setattr(onto, method, function)
    # What the model's method relies on and the student's class lacks.
    for name, member in vars(model).items():
        if isinstance(member, FunctionType) and not hasattr(onto, name):
            setattr(onto, name, member)
