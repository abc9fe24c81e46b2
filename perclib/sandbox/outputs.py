"""Turn what a kernel says into cell outputs that are valid, and no larger than the limits."""

import json
from contextlib import suppress
from typing import Any

from nbformat import NotebookNode, ValidationError, from_dict, v4

from perclib.sandbox.kernel.wire import Message
from perclib.sandbox.limits import MB, Limits

DEEPEST = 40
# A widget's state is not kept, so a view of one would show as an error.
WIDGET = "application/vnd.jupyter.widget-view+json"


class Outputs:
    """The outputs of one notebook, gathered cell by cell."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._left = limits.notebook_output_mb * MB
        self._displays: dict[object, NotebookNode] = {}

    def begin(self, cell: NotebookNode) -> None:
        self._cell = cell
        self._room = self._limits.cell_output_mb * MB
        self._clear_next = False
        self.overflowed = False

    def add(self, message: Message) -> None:
        # Whatever does not fit the format is dropped: only tampering produces it.
        with suppress(ValidationError, ValueError, LookupError, TypeError, AttributeError):
            kind, content = message["kind"], message["content"]
            if kind == "overflow":
                self.overflowed = True
            elif kind == "clear_output":
                self._clear_next = True
                if not content["wait"]:
                    self._clear()
            elif _is_shallow(content, DEEPEST):
                self._keep(kind, content)

    def _keep(self, kind: str, content: Message) -> None:
        # Half of a surrogate pair could not be written to a file.
        text = json.dumps(content, ensure_ascii=False, allow_nan=False).encode(errors="replace")
        if self._clear_next:
            self._clear()
        if len(text) > min(self._room, self._left):
            self.overflowed = True
            return
        content = json.loads(text)
        outputs = self._cell.outputs
        if kind == "stream":
            name = "stderr" if content["name"] == "stderr" else "stdout"
            self._spend(len(content["text"].encode()))
            if not outputs or outputs[-1].get("name") != name:
                outputs.append(output("stream", name=name, text=""))
                self._spend(len(json.dumps(outputs[-1])))
            outputs[-1].text += content["text"]
            return
        self._spend(len(text))
        content.get("data", {}).pop(WIDGET, None)
        if kind == "execute_result":
            content["execution_count"] = self._cell.execution_count
        updates = kind == "update_display_data"
        header = {"msg_type": "display_data" if updates else kind}
        checked = v4.output_from_msg({"header": header, "content": content})
        display = (content.get("transient") or {}).get("display_id")
        if updates:
            self._displays[display].update(checked)
        else:
            outputs.append(checked)
            if display and kind == "display_data":
                self._displays[display] = checked

    def _spend(self, size: int) -> None:
        self._room -= size
        self._left -= size

    def _clear(self) -> None:
        """Drop the cell's outputs, and give their room back: an animation may have many frames."""
        self._spend(self._room - self._limits.cell_output_mb * MB)
        self._cell.outputs = []
        self._displays = {}
        self._clear_next = False


def output(kind: str, **fields: object) -> NotebookNode:
    """An output with fields known to be valid: nbformat's check costs more than many a cell."""
    made: NotebookNode = from_dict({"output_type": kind, **fields})
    return made


def error_output(name: str, text: str) -> NotebookNode:
    return output("error", ename=name, evalue=text, traceback=[text])


def _is_shallow(value: Any, depth: int) -> bool:
    if not isinstance(value, list | dict):
        return True
    parts = value.values() if isinstance(value, dict) else value
    return depth > 0 and all(_is_shallow(part, depth - 1) for part in parts)
