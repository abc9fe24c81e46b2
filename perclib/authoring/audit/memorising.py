"""Imitates a student who returns the public cases' results and computes nothing."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from perckit.checking.expectations.key import Key
from perckit.checking.judging.judge import judge
from perckit.checking.judging.verdict import Verdict
from perckit.checking.running.observe import observe


def memorised(key: Key, right: dict[str, Any]) -> Iterator[Verdict]:
    """The verdicts on answers that pass the public cases, and repeat one of their results after.

    `right` has the variables of a right answer.
    """
    results: list[Any] = []

    def recording(function: Any) -> Any:
        def record(*arguments: Any, **named: Any) -> Any:
            result = function(*arguments, **named)
            results.append(result)
            return result

        return record

    with _replaced(key, right, recording):
        shown = observe(key.code[: key.shown], key.names, right)
    for guess in results[: key.shown]:
        with _replaced(key, right, lambda _, guess=guess: lambda *_, **__: guess):
            yield judge(key, [*shown, *observe(key.code[key.shown :], key.names, right)])


@contextmanager
def _replaced(
    key: Key, namespace: dict[str, Any], replacement: Callable[..., Any]
) -> Iterator[None]:
    with ExitStack() as stack:
        for name in key.defines:
            owner, _, member = name.rpartition(".")
            if owner:
                original = getattr(namespace[owner], member)
                stack.enter_context(patch.object(namespace[owner], member, replacement(original)))
            elif callable(namespace[name]):
                stack.enter_context(patch.dict(namespace, {name: replacement(namespace[name])}))
        yield
