"""Accept from a kernel only what `observe` could have said."""

from collections.abc import Sequence

from perckit.checking.observe import Observation
from perckit.checking.plain import is_plain

LONGEST_TEXT = 200
LONGEST_MESSAGE = 300
GARBLED: Observation = {"error": "RuntimeError", "message": "the result could not be read"}


def validated(seen: object, names: Sequence[str]) -> Observation:
    """Above all nothing `sealed`: those digests are public, and would pass for the answer."""
    if not isinstance(seen, dict):
        return GARBLED
    if "value" in seen:
        if not is_plain(seen["value"]):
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


def _text(value: object, longest: int = LONGEST_TEXT) -> str:
    return value[:longest].encode(errors="replace").decode() if isinstance(value, str) else ""
