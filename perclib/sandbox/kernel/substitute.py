"""Put other definitions in the place of a student's."""

import sys
from collections.abc import Sequence
from types import FunctionType, ModuleType
from typing import Any

SUBSTITUTED = "<substituted>"  # no file has this name, so a traceback has no line to show


def substitute(source: str, names: Sequence[str], namespace: dict[str, Any], folder: str) -> None:
    """Take `names` ("train", "Perceptron.grad") from `source`, and leave all else as it is."""
    # The helpers of `source` stay in this copy, and the student's own keep their names.
    scope = dict(namespace)
    exec(compile(source, SUBSTITUTED, "exec"), scope)
    for name in names:
        owner, _, method = name.partition(".")
        if method and isinstance(namespace.get(owner), type):
            _graft(scope[owner], method, namespace[owner])
            scope[owner] = namespace[owner]
        else:
            theirs = namespace.get(owner)
            # An answer that is imported from the student's own module is called there too.
            for home in _modules_in(folder):
                if owner in home and home[owner] is theirs:
                    home[owner] = scope[owner]
            namespace[owner] = scope[owner]


def _modules_in(folder: str) -> list[dict[str, Any]]:
    homes = [vars(module) for module in sys.modules.values() if type(module) is ModuleType]
    return [home for home in homes if str(home.get("__file__")).startswith(folder)]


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
