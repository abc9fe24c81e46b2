"""How many real students' wrong programs the check can point into, and how long it takes.

    python benchmarks/diagnosis.py FOLDER [--sample N]

FOLDER is `data/`, unpacked from data.zip of github.com/githubhuyang/refactory (Hu et al.,
"Re-factoring based Program Repair applied to Programming Assignments", ASE 2019). Its programs
are run in this process, unconfined.
"""

import argparse
import ast
import random
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

from perckit.checking.expectations.key import Key, KeyCase
from perckit.checking.judging.verdict import Verdict
from perckit.checking.results.values import as_value
from perckit.checking.running.observe import silence
from perckit.checking.running.watchdog import TookTooLong, within
from perckit.checking.tutor import examine

SECONDS_PER_CASE = 0.2
WITH_A_LINE = ("one edit", "several edits", "where it stopped")


def key_of(question: Path) -> Key:
    """The data set's own calls and outputs. Its reference programs are not read."""
    cases = []
    for call in sorted((question / "ans").glob("input_*.txt")):
        output = call.with_name(call.name.replace("input", "output")).read_text().strip()
        # As text, since the judge would let a tuple pass for a list and the data set does not.
        expected = as_value(repr(ast.literal_eval(output)))
        cases.append(KeyCase(call.stem, f"repr({call.read_text().strip()})", {"value": expected}))
    nodes = [node for case in cases for node in ast.walk(ast.parse(case.code))]
    names = list(dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name)))
    names.remove("repr")
    return Key(names[0], names, [], cases, len(cases), [], [], [], 1e-6, None, defines=names)


def notebook_of(program: Path) -> dict[str, Any]:
    namespace: dict[str, Any] = {"__name__": "__main__"}
    for file in (*program.parents[1].glob("global.py"), program):
        with suppress(Exception, TookTooLong), silence():
            code = compile(file.read_text(), file, "exec")
            within(SECONDS_PER_CASE, lambda code=code: exec(code, namespace))  # type: ignore[misc]
    return namespace


def outcome(verdict: Verdict) -> str:
    if verdict.line is None:
        return "right" if verdict.status == "right" else "no line"
    return WITH_A_LINE[0 if verdict.one_edit else 1 if verdict.edits else 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, help="try only this many, drawn with a fixed seed")
    options = parser.parse_args()
    keys = {question.name: key_of(question) for question in options.folder.glob("question_*")}
    programs = sorted(options.folder.resolve().glob("question_*/code/wrong/*.py"))
    random.Random(0).shuffle(programs)

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    seconds = []
    for program in programs[: options.sample]:
        question = program.parents[2].name
        key, namespace = keys[question], notebook_of(program)
        start = time.process_time()
        verdict = examine(key, {key.name: key}, namespace, SECONDS_PER_CASE)
        seconds.append(time.process_time() - start)
        counts[question][outcome(verdict)] += 1
        counts["total"][outcome(verdict)] += 1

    for name, count in sorted(counts.items()):
        placed = sum(count[each] for each in WITH_A_LINE) / count.total()
        figures = ", ".join(f"{count[each]} {each}" for each in (*WITH_A_LINE, "no line", "right"))
        print(f"{name}: a line for {placed:.1%} of {count.total()} ({figures})")
    print(f"CPU seconds a check: median {median(seconds):.2f}, longest {max(seconds):.2f}")


if __name__ == "__main__":
    main()
