"""Which outputs of a graded notebook its student may see."""

import re

from perclib.course.regions import CellJson
from perclib.report.instructor_notebook import InstructorNotebook
from perclib.report.outputs import Output, output_text
from perclib.report.prose import TERMINAL_CODE

QUOTES_A_SECRET = "[Not shown: this quotes a hidden test or a model answer.]"
# The first frame of a traceback is the cell itself, and its arrow is the line that failed.
FAILED_LINE = re.compile(r"^-*> *([0-9]{1,6}) ", re.MULTILINE)


class OutputFilter:
    """Keeps hidden tests and model answers out of one student's feedback."""

    def __init__(self, original: InstructorNotebook, cells: list[CellJson]) -> None:
        self._original = original
        known = "\n".join(original.public(cell) for cell in cells)
        self._secrets = [secret for secret in original.secrets if secret not in known]

    def text(self, text: str) -> str:
        return QUOTES_A_SECRET if self._quotes_secret(text) else text

    def outputs(self, cell: CellJson) -> list[Output]:
        outputs: list[Output] = cell.get("outputs", [])
        visible = self._original.lines_before_hidden_tests(cell)
        if visible is not None:
            # Even a print in the student's own function would show a hidden test's inputs.
            errors = [output for output in outputs if output["output_type"] == "error"]
            return [_printed(self._failure(error, visible)) for error in errors[:1]]
        return [self._filtered(output) for output in outputs]

    def _filtered(self, output: Output) -> Output:
        if not self._quotes_secret(output_text(output)):
            return output
        error = f"{_name(output)} " if output["output_type"] == "error" else ""
        return _printed(error + QUOTES_A_SECRET)

    def _failure(self, error: Output, visible: list[str]) -> str:
        """Says how a test failed, without the traceback, which quotes hidden lines."""
        arrow = FAILED_LINE.search(TERMINAL_CODE.sub("", output_text(error)))
        number = int(arrow[1]) if arrow else 0
        if 0 < number <= len(visible):
            message = self.text(f"{_name(error)}: {error['evalue']}".removesuffix(": "))
            return f"This line of the test failed:\n    {visible[number - 1].strip()}\n{message}"
        stopped = "A hidden test" if arrow else "The test"
        return f"{stopped} stopped with {_name(error)}. Hidden tests are not shown."

    def _quotes_secret(self, text: str) -> bool:
        text = TERMINAL_CODE.sub("", text)
        return any(secret in text for secret in self._secrets)


def _name(error: Output) -> str:
    name = str(error["ename"])
    return name if name.isidentifier() else "an error"


def _printed(text: str) -> Output:
    return {"output_type": "stream", "text": text}
