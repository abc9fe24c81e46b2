"""Reads a master notebook of otter-grader's `otter assign`."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from textwrap import indent
from typing import TypeVar

import yaml
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from pydantic import BaseModel, NonNegativeFloat, ValidationError

from perckit.checking.reading.statements import parse
from perclib.authoring.importing.cells import Gap, flagged, with_regions, written_answer
from perclib.errors import CourseError

# In a raw cell or, where an editor has none, in a Markdown cell's block of code.
BOUNDARY = re.compile(
    r"\s*(?:```otter\n)?# *(BEGIN|END|ASSIGNMENT) +(QUESTION|PROMPT|SOLUTION|TESTS|CONFIG)\b", re.I
)
IGNORED = re.compile(r"\s*#+ *IGNORE *#* *$", re.IGNORECASE | re.MULTILINE)
HIDDEN = re.compile(r"\s*#+ *HIDDEN( TEST)? *#* *$", re.IGNORECASE | re.MULTILINE)
TEST_CONFIG = re.compile(
    r"(?is)\s*['\"]{3} *# *BEGIN TEST CONFIG(.*?)['\"]{3};? *# *END TEST CONFIG"
)
OTTER_LINE = re.compile(r"^(import otter\b|grader( = otter)?\.\w+\().*\n?", re.MULTILINE)
# A marker that is nearly right counts too, or its line would be released.
ANSWER_LINE = re.compile(
    r"(.*?) *(?:#+\s*SOLUTION|(?<=[^#\s]) *#+\s*(?i:solution(?=\W*$|.*prompt)))(?i:(.*prompt)?.*)"
)
TARGET = re.compile(r"\s*([\w.]+(\[.*?\])*,? *)+=(?!=)")
CONDITION = re.compile(r".*(isclose|allclose|equals?|isinstance|callable|all|any)")

Model = TypeVar("Model", bound=BaseModel)


class Config(BaseModel, extra="allow"):
    files: list[str] = []
    autograder_files: list[str] = []


class QuestionConfig(BaseModel, coerce_numbers_to_str=True):
    name: str
    manual: bool = False
    points: NonNegativeFloat | list[NonNegativeFloat] | dict[str, NonNegativeFloat] | None = None


class TestConfig(BaseModel):
    hidden: bool = False
    points: NonNegativeFloat | None = None
    failure_message: str | None = None


@dataclass
class Question:
    config: QuestionConfig
    text: list[NotebookNode] = field(default_factory=list)
    blocks: dict[str, list[NotebookNode]] = field(default_factory=dict)


def is_otter(cells: Sequence[NotebookNode]) -> bool:
    return any(_boundary(cell) == ("BEGIN", "QUESTION") for cell in cells)


def from_otter(cells: Sequence[NotebookNode]) -> tuple[list[NotebookNode], Config]:
    """Its cells as nbgrader marks them, and the assignment's settings."""
    found: list[NotebookNode] = []
    config, question, block = Config(), None, ""
    for number, cell in enumerate(cells, start=1):
        edge, kind = _boundary(cell)
        settings = cell.source.strip().removeprefix("```otter").removesuffix("```")
        if IGNORED.match(cell.source) or "otter_ignore" in cell.metadata.get("tags", []):
            continue
        if kind == "CONFIG":
            config = _settings(Config, settings, f"Cell {number}")
        elif (edge, kind) == ("BEGIN", "QUESTION") and not question:
            question = Question(_settings(QuestionConfig, settings, f"Cell {number}"))
        elif (edge, kind) == ("END", "QUESTION") and question and not block:
            found += _question(question)
            question = None
        elif question and kind not in ("", "QUESTION") and block == {"END": kind}.get(edge, ""):
            block = kind if edge == "BEGIN" else ""
        elif kind:
            raise CourseError(
                f"Cell {number}: `# {edge} {kind}` is out of place. Is an end missing?"
            )
        elif question:
            (question.blocks.setdefault(block, []) if block else question.text).append(cell)
        else:
            found.append(_given_or_answer(cell))
    if question:
        raise CourseError(f"Question {question.config.name} has no `# END QUESTION`.")
    return [cell for cell in found if cell.source.strip()], config


def _boundary(cell: NotebookNode) -> tuple[str, str]:
    is_raw = cell.cell_type == "raw" or cell.source.startswith("```otter")
    found = BOUNDARY.match(cell.source) if is_raw else None
    return (found[1].upper(), found[2].upper()) if found else ("", "")


def _settings(model: type[Model], text: str, place: str) -> Model:
    try:
        return model.model_validate(yaml.safe_load(text) or {})
    except ValidationError as error:
        first = error.errors()[0]
        where = first["loc"][:1] or "its settings"
        raise CourseError(f"{place}: {first['msg']}, in {where}.") from error
    except yaml.YAMLError as error:
        raise CourseError(f"{place}: its settings are not valid YAML. {error}") from error


def _question(question: Question) -> Iterator[NotebookNode]:
    name, points = question.config.name, question.config.points
    yield from map(_given_or_answer, question.text)
    solution, prompts = question.blocks.get("SOLUTION", []), question.blocks.get("PROMPT", [])
    code = [_given_or_answer(cell, name) for cell in solution if cell.cell_type == "code"]
    model = "\n\n".join(cell.source for cell in solution if cell.cell_type != "code")
    yield from (cell for cell in prompts if cell.cell_type == "code")
    if question.config.manual and code and not model:
        flagged(code[-1], name, solution=True, points=_total(points))
    yield from code
    if question.config.manual and (model or not code):
        given = "\n\n".join(cell.source for cell in prompts if cell.cell_type != "code")
        pictures = {n: p for c in prompts + solution for n, p in c.get("attachments", {}).items()}
        cell = new_markdown_cell(attachments=pictures) if pictures else new_markdown_cell()
        yield written_answer(cell, given, model, name, _total(points))
    tests = [cell for cell in question.blocks.get("TESTS", []) if cell.cell_type == "code"]
    configs = [_test_config(cell.source, name) for cell in tests]
    shares = [0.0] * len(tests) if question.config.manual else _shares(question.config, configs)
    for cell, config, share in zip(tests, configs, shares, strict=True):
        yield flagged(new_code_cell(_test(cell, config)), f"test-{name}", locked=True, points=share)


def _total(points: float | list[float] | dict[str, float] | None) -> float:
    return sum(points) if isinstance(points, list) else points if isinstance(points, float) else 1


def _shares(question: QuestionConfig, tests: list[TestConfig]) -> list[float]:
    """Each test's points. By otter's rule, those that state none share what is left over."""
    total = question.points
    if isinstance(total, dict):
        total = total.get("each", 1) * len(tests)
    stated = sum(test.points or 0 for test in tests)
    if isinstance(total, list) and len(total) == len(tests):
        return total
    if isinstance(total, list) or (total is not None and stated > total + 1e-9):
        raise CourseError(f"The points of question {question.name} do not fit its tests.")
    left = (stated or 1 if total is None else total) - stated
    unstated = sum(test.points is None for test in tests)
    return [left / unstated if test.points is None else test.points for test in tests]


def _test_config(source: str, question: str) -> TestConfig:
    block = TEST_CONFIG.match(source)
    config = _settings(TestConfig, block[1] if block else "", f"A test of {question}")
    config.hidden |= bool(HIDDEN.match(source))
    return config


def _test(cell: NotebookNode, config: TestConfig) -> str:
    """The test as asserts, which nbgrader needs: otter compares its output with the saved one."""
    code = HIDDEN.sub("", TEST_CONFIG.sub("", cell.source)).strip("\n")
    results = [out.data.get("text/plain", "") for out in cell.outputs if "execution_count" in out]
    last = parse(code).body[-1:]
    if last and isinstance(last[0], ast.Expr) and (condition := _condition(last[0].value, results)):
        message = f", {config.failure_message!r}" if config.failure_message else ""
        above = code.encode().split(b"\n")[: last[0].lineno]
        above[-1] = above[-1][: last[0].col_offset]
        code = b"\n".join(above).decode() + f"assert {condition}{message}"
    if printed := "".join(out.text for out in cell.outputs if out.get("name") == "stdout"):
        code = (
            "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as printed:\n"
            f"{indent(code, '    ')}\nassert printed.getvalue().split() == {printed.split()!r}"
        )
    if config.hidden:
        return f"# A hidden test.\n### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"
    return code


def _condition(expression: ast.expr, results: list[str]) -> str:
    text = ast.unparse(expression)
    if not results:  # the notebook was saved without outputs, or it gave None
        called = ast.unparse(expression.func) if isinstance(expression, ast.Call) else "all"
        return text if CONDITION.fullmatch(called) and "assert" not in called else ""
    if results[0] in ("True", "np.True_"):
        return text
    with suppress(ValueError, SyntaxError):
        return f"({text}) == {ast.literal_eval(results[0])!r}"
    return f"repr({text}).split() == {results[0].split()!r}"


def _given_or_answer(cell: NotebookNode, question: str = "") -> NotebookNode:
    if cell.cell_type != "code":
        return cell
    parts = list(_parts(OTTER_LINE.sub("", cell.source)))
    cell.source = with_regions(parts)
    if any(isinstance(part, Gap) for part in parts):
        return flagged(cell, f"answer-{question}".rstrip("-"), solution=True)
    return cell if question else flagged(cell, locked=True)


def _parts(source: str) -> Iterator[str | Gap]:
    """A cell's given lines, and its solutions with their prompts."""
    inside = ""
    for line in source.split("\n"):
        margin = line.removesuffix(line.lstrip())
        if marker := re.search(r"# ?(BEGIN|END) (SOLUTION|PROMPT)( NO PROMPT)?[\s#]*$", line):
            if inside != (marker[2] if marker[1] == "END" else ""):
                raise CourseError(f"`{line.strip()}` is out of place, in:\n{source}")
            inside = marker[2] if marker[1] == "BEGIN" else ""
            yield Gap(prompt=[f"{margin}..."] if inside == "SOLUTION" and not marker[3] else [])
        elif inside:
            yield Gap([line]) if inside == "SOLUTION" else Gap(prompt=[line])
        elif answer := ANSWER_LINE.fullmatch(line):
            target = TARGET.match(line)
            prompt = f"{target[0]} ..." if target else f"{margin}..."
            yield Gap([answer[1]], [] if answer[2] else [prompt])
        else:
            # otter hides a seed and sets its own as it grades. Here students keep this one.
            yield re.sub(r" *# ?SEED\s*$", "", line)
    if inside:
        raise CourseError(f"`# BEGIN {inside}` has no end, in:\n{source}")
