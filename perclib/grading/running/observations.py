"""Accept from a kernel only what `observe` could have said."""

from collections.abc import Sequence
from typing import Any

from perckit.checking.observe import Observation
from perckit.checking.plain import DEEPEST, LONGEST_TEXT, Plain

LONGEST_MESSAGE = 300
GARBLED: Observation = {"error": "RuntimeError", "message": "the result could not be read"}


def validated(seen: object, names: Sequence[str]) -> Observation:
    """Above all nothing `sealed`: those digests are public, and would pass for the answer."""
    if not isinstance(seen, dict):
        return GARBLED
    if "value" in seen:
        try:
            return {"value": _plain(seen["value"], DEEPEST), "printed": bool(seen.get("printed"))}
        except ValueError:
            return GARBLED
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


def _plain(value: Any, depth: int) -> Plain:
    if isinstance(value, list) and depth >= 0:
        return [_plain(entry, depth - 1) for entry in value]
    if isinstance(value, dict):
        return {"object": _text(value.get("object"))}
    if isinstance(value, list) or (isinstance(value, int) and value.bit_length() > 64):
        raise ValueError
    return _text(value) if isinstance(value, str) else value


def _text(value: object, longest: int = LONGEST_TEXT) -> str:
    return value[:longest].encode(errors="replace").decode() if isinstance(value, str) else ""
