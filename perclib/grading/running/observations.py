"""Validates what a student's kernel reports about a case, since it may report anything."""

import builtins
from collections.abc import Sequence

from perckit.checking.kinds import kind_of
from perckit.checking.results.spelling import outline, spell
from perckit.checking.results.values import Value, is_well_formed, parts, shape
from perckit.checking.running.observe import Observation

LONGEST_TEXT = 200
LONGEST_MESSAGE = 300
MOST_NUMBERS = 8
GARBLED: Observation = {"error": "RuntimeError", "message": "the result could not be read"}


def validated(seen: object, names: Sequence[str]) -> Observation:
    """A well-formed observation. Never `sealed`: digests are public, and would pass as answers."""
    if not isinstance(seen, dict):
        return GARBLED
    if "value" in seen:
        if not is_well_formed(seen["value"]):
            return GARBLED
        changed = seen.get("changed")
        inputs = [_text(name) for name in changed[:20]] if isinstance(changed, list) else []
        return {"value": seen["value"], "printed": bool(seen.get("printed")), "changed": inputs}
    if seen.get("missing") in names:
        return {"missing": seen["missing"]}
    place: Observation = {}
    if "line" in seen:
        place = {"where": _text(seen.get("where")), "line": _text(seen["line"])}
    if "endless" in seen:
        return {"endless": True, **place}
    if "error" in seen:
        message = _text(seen.get("message"), LONGEST_MESSAGE)
        return {"error": _text(seen["error"]), "message": message, **place}
    return GARBLED


def described_without_text(seen: Observation) -> str:
    """Describes a result from a kernel that holds model answers, so that it cannot quote them."""
    if "endless" in seen:
        return "nothing: it was stopped"
    if "value" not in seen:
        return builtin_error(seen.get("error")) or "an error"
    value = seen["value"]
    if kind := kind_of(value):
        return f"another {kind}"
    pieces = list(parts(value))
    if any(isinstance(piece, str | dict) for piece in pieces):
        return "text" if isinstance(value, str) else "a result that is not made of numbers"
    if sum(not isinstance(piece, list) for piece in pieces) <= MOST_NUMBERS >= len(pieces) / 2:
        return spell(_shortened(value))
    return f"other numbers, of {outline(value)}" if shape(value) else f"{len(value)} things"


def builtin_error(name: object) -> str:
    """The name of an exception, unless code could have made it up to carry a secret."""
    return str(name) if str(name).endswith("Error") and hasattr(builtins, str(name)) else ""


def _shortened(value: Value) -> Value:
    if isinstance(value, list):
        return [_shortened(entry) for entry in value]
    return float(f"{value:.4g}") if type(value) in (int, float) else value


def _text(value: object, longest: int = LONGEST_TEXT) -> str:
    return value[:longest].encode(errors="replace").decode() if isinstance(value, str) else ""
