"""Observe one exercise in a kernel, and judge it here."""

import builtins
from collections.abc import Sequence
from dataclasses import replace

from perckit.checking.judge import Verdict, first_departure, judge, passes, wants_steps
from perckit.checking.key import KeyCase
from perckit.checking.observe import Observation
from perclib.grading.running.notebook_run import NotebookRun
from perclib.grading.running.observations import validated
from perclib.grading.running.plan import Question
from perclib.sandbox.limits import Trouble

OUT_OF_TIME = (Trouble.CASE_TIME, Trouble.STUCK_AGAIN)


class ExerciseRun:
    """Public cases are tried at once, in a copy of the kernel; hidden ones on `finish`.

    Only what was seen before any hidden case was sent is ever shown to the student.
    """

    def __init__(self, question: Question, notebook_run: NotebookRun) -> None:
        self.key = key = question.key
        self.trouble: Trouble | None = None
        self.ready_made = False
        self._sitting = notebook_run
        # Reading a value has no effect to keep from the notebook, and no input to hide.
        is_only_read = all(case.code.isidentifier() for case in (*key.cases, *key.steps))
        self._twin = None if is_only_read else notebook_run.copy()
        self._last: Observation | None = None
        self._seen = self._observe(key.cases[: key.shown], trace=True)
        astray = not all(
            passes(seen, case, key) for seen, case in zip(self._seen, key.cases, strict=False)
        )
        self._steps = self._observe(key.steps) if astray else []

    @property
    def can_wait(self) -> bool:
        """Whether the notebook may go on before `finish`."""
        return self._twin is not None

    @property
    def is_ruinous(self) -> bool:
        """Whether the answer costs a time limit or a kernel each time that it is called."""
        return self._last is not None

    def finish(self) -> None:
        self._seen += self._observe(self.key.cases[len(self._seen) :])
        if self._twin:
            self._twin.kill()

    def verdict(self) -> Verdict:
        verdict = judge(self.key, self._seen)
        if self._steps and wants_steps(self.key, verdict):
            return first_departure(self.key, verdict, self._steps)
        return verdict

    def verdict_after(self, first: "ExerciseRun") -> Verdict:
        """The verdict from a kernel that has held model answers, quoting nothing of that kernel."""
        pairs = [*zip(self._seen, first._seen, strict=True)]
        if self.key.shown and all(now == before for now, before in pairs):
            return first.verdict()
        self._seen = [_unquoted(seen) for seen in self._seen]
        verdict = self.verdict()
        if not verdict.evidence:
            return verdict
        cases = self.key.cases[: self.key.shown]
        code = verdict.evidence.code
        errors = [
            s.get("error", "") for s, c in zip(self._seen, cases, strict=False) if c.code == code
        ]
        error = errors[0] if errors else ""
        got = error if error.endswith("Error") and hasattr(builtins, error) else "something else"
        got += " (with the earlier exercises put right)"
        return replace(verdict, evidence=replace(verdict.evidence, got=got, where="", line=""))

    def _observe(self, cases: Sequence[KeyCase], *, trace: bool = False) -> list[Observation]:
        # An endless loop or a crash is paid for once.
        return [self._last or self._observe_one(case, trace) for case in cases]

    def _observe_one(self, case: KeyCase, trace: bool) -> Observation:
        arguments = {"case": case.code, "names": self.key.names, "trace": trace}
        reply = self._sitting.ask(self._twin, "observe", arguments)
        self.ready_made |= bool(reply.content.get("ready-made"))
        self.trouble = reply.trouble or self.trouble
        seen = validated(reply.content.get("seen"), self.key.names)
        if reply.trouble in OUT_OF_TIME:
            self._last = seen = seen if "endless" in seen else {"endless": True}
        elif reply.trouble and reply.trouble is not Trouble.REFUSED:
            message = f"your code {self._sitting.limits.describe(reply.trouble)}"
            self._last = seen = {"error": "Stopped", "message": message}
        return seen


def _unquoted(seen: Observation) -> Observation:
    """Without the student's line, which a verdict's message can quote."""
    seen = seen.copy()
    seen.pop("where", None)
    seen.pop("line", None)
    return seen
