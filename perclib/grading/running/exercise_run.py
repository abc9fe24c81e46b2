"""Observe one exercise in a kernel, and judge it here."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from perckit.checking.diagnosing.diagnosis import (
    diagnosed,
    is_searchable,
    may_have_several_slips,
    may_hide_more,
)
from perckit.checking.editing.search import MOST_EDITS, STEPS, Repair
from perckit.checking.editing.slips import Aspect
from perckit.checking.expectations.key import KeyCase
from perckit.checking.judging.judge import is_known, judge, passes
from perckit.checking.judging.verdict import Verdict
from perckit.checking.replay.recording import shown_case
from perckit.checking.running.observe import Observation
from perclib.exercises.cell_cases import OWN_DATA
from perclib.grading.running.cells_to_rerun import cells_to_rerun
from perclib.grading.running.notebook_run import NotebookRun
from perclib.grading.running.observations import LONGEST_TEXT, described_without_text, validated
from perclib.grading.running.plan import PlannedExercise
from perclib.sandbox.kernel.wire import Message
from perclib.sandbox.kernel_client import METERED_REQUESTS
from perclib.sandbox.limits import Trouble

OUT_OF_TIME = (Trouble.CASE_TIME, Trouble.STUCK_AGAIN)
UNSTEADY = (Trouble.CELL_TIME, Trouble.NOTEBOOK_TIME, Trouble.MEMORY)  # differ between machines
LONGEST_REPLAY = 100_000  # characters of JSON
MOST_REPAIRS = 3  # that pass the public cases, to try on the hidden ones
# Where the mark is settled and a known mistake gives the message, a search adds only the line.
STEPS_FOR_A_LINE = STEPS // 15


class ExerciseRun:
    """Tries an answer in a copy of the kernel: on public cases at once, hidden ones on `finish`.

    Only what was seen before any hidden case was sent is ever quoted to the student.
    """

    verdict: Verdict  # once finished

    def __init__(
        self,
        exercise: PlannedExercise,
        notebook_run: NotebookRun,
        put_right: Sequence[PlannedExercise] = (),
    ) -> None:
        """`put_right` are the earlier exercises whose model answers the kernel holds."""
        self.key = key = exercise.key
        self._is_mark_settled = exercise.is_mark_settled
        self.trouble: Trouble | None = None
        self.is_search_cut = False  # by a limit, before its count of steps ran out
        self._notebook_run = notebook_run
        # Reading a value has no effect to keep from the notebook, and no input to hide.
        is_only_read = all(case.code.isidentifier() for case in (*key.cases, *key.steps))
        self._copy = None if is_only_read else notebook_run.copy()
        self._last: Observation | None = None
        # What an observation may say is missing.
        self._names = [*key.defines, ""] if key.is_cell else key.names
        if key.is_cell:
            cells = cells_to_rerun(exercise, notebook_run.cells, put_right)
            self._ask("bind", exercise=key.name, variables=key.defines, cells=cells)
        self._seen = self._observe(key.cases[: key.shown])
        check = judge(key.public(), self._seen)
        self.passes_check = check.status == "right"
        self._steps = self._observe(key.steps) if check.evidence and not check.message else []
        self.forbidden = self._forbidden_calls() if "value" in self._seen[0] else []
        # Now, before any hidden case, and never beside a model answer.
        self.replay = "" if put_right else self._replay(check)

    @property
    def can_wait(self) -> bool:
        """Whether the notebook may go on before `finish`."""
        return self._copy is not None

    @property
    def hangs_or_crashes(self) -> bool:
        """Whether the answer costs a time limit or a kernel each time that it is called."""
        return self._last is not None

    @property
    def failed_only_by_time(self) -> bool:
        tried = zip(self._seen, self.key.cases, strict=True)
        return all("endless" in seen or passes(seen, case, self.key) for seen, case in tried)

    @property
    def is_right_on_own_data_only(self) -> bool:
        """Whether it fails only on other data: it may be typed in, or fairly rely on its own."""
        last, verdict = self.key.cases[-1], self.verdict
        is_doubtful = verdict.status == "wrong" and verdict.mistake is None
        return is_doubtful and last.about == OWN_DATA and passes(self._seen[-1], last, self.key)

    def finish(self, *, diagnose: bool, first: "ExerciseRun | None" = None) -> None:
        """Set `verdict`. If this kernel holds model answers, `first` is the run without them."""
        if hasattr(self, "verdict"):
            return
        key = self.key
        self._seen += self._observe(key.cases[len(self._seen) :])
        verdict = judge(key, self._seen)
        if diagnose:
            repair = self._repair(verdict) if is_searchable(key, verdict) else None
            verdict = diagnosed(key, verdict, self._seen, repair, self._probe, lambda: self._steps)
        self.verdict = self._without_new_text(verdict, first) if first else verdict
        if self._copy:
            self._copy.kill()

    def _without_new_text(self, verdict: Verdict, first: "ExerciseRun") -> Verdict:
        """The verdict, less any text of this kernel's that the first did not give as well."""
        if not (shown := verdict.evidence):
            return verdict
        cases = [*self.key.cases[: self.key.shown], *self.key.steps]
        now, before = ([*run._seen[: self.key.shown], *run._steps] for run in (self, first))
        place = next(
            i for i, c in enumerate(cases) if (c.about, c.code) == (shown.about, shown.code)
        )
        if now[place : place + 1] == before[place : place + 1]:
            return verdict
        got = f"{described_without_text(now[place])} (with the earlier exercises put right)"
        verdict = replace(verdict, evidence=replace(shown, got=got, where="", line=""))
        if "value" in now[place]:
            return verdict
        # These would quote the error's place or its name.
        message = verdict.message.replace(f" ({now[place].get('where')})", "")
        finding = verdict.finding if verdict.one_edit else "it stops with an error"
        return replace(verdict, message=message, finding=finding)

    def _repair(self, verdict: Verdict) -> Repair | None:
        """Search for edits that make the answer pass, the hidden cases included."""
        key = asdict(replace(self.key.public(), mistakes=[], steps=[], hints=[]))
        is_settled = verdict.share is not None or (is_known(verdict) and self._is_mark_settled)
        steps, start = STEPS_FOR_A_LINE if is_settled else STEPS, 0
        # A known mistake's second slip is worth only the short search.
        is_doubted = is_settled and may_hide_more(self.key, verdict, self._seen)
        for _ in range(MOST_REPAIRS):
            several = (is_doubted or may_have_several_slips(verdict)) and not start
            repair = as_repair(
                self._ask("search", key=key, steps=steps, start=start, several=several)
            )
            if not repair:
                return None
            seen = self._ask("repaired", key=key, numbers=repair.numbers, cases=self.key.code)
            found = seen.get("seen") if isinstance(seen.get("seen"), list) else None
            if found and len(found) == len(self.key.cases):
                tried = zip(found, self.key.cases, strict=True)
                if all(passes(validated(s, self.key.names), c, self.key) for s, c in tried):
                    return repair
            if not repair.is_one_edit:
                break
            start = repair.numbers[0] + 1
        return None

    def _replay(self, check: Verdict) -> str:
        """A recording of the first wrong step, or else of the first public case that fails."""
        key, case = self.key, shown_case(self.key, check)
        is_lost = not self._copy.alive if self._copy else self._last is not None
        if not case or is_lost or case.code.isidentifier():
            return ""
        tried = zip(key.steps, self._steps, strict=False)
        wrong = [step for step, seen in tried if "value" in seen and not passes(seen, step, key)]
        public = replace(key, cases=[], mistakes=[], hints=[], steps=key.steps if wrong else [])
        found = self._ask("replay", key=asdict(public), case=asdict([*wrong, case][0])).get(
            "replay"
        )
        return found if isinstance(found, str) and len(found) <= LONGEST_REPLAY else ""

    def _forbidden_calls(self) -> list[str]:
        key = self.key
        if not key.forbidden or self._last:
            return []
        asked = self._ask("forbidden", case=key.code[0], names=key.names, forbidden=key.forbidden)
        used = asked.get("used")
        return [name for name in key.forbidden if isinstance(used, list) and name in used]

    def _probe(self, case: str, seed: int) -> Observation:
        if self._last or (self._copy and not self._copy.alive):
            return {}
        seen = self._ask("observe", case=case, names=self.key.names, seed=seed).get("seen")
        return validated(seen, self.key.names)

    def _ask(self, do: str, **arguments: object) -> Message:
        """A request whose failure costs no marks by itself, and leaves the reply empty."""
        reply = self._notebook_run.ask(self._copy, do, arguments)
        self.is_search_cut |= do in METERED_REQUESTS and reply.trouble in UNSTEADY
        return reply.content

    def _observe(self, cases: Sequence[KeyCase]) -> list[Observation]:
        # An endless loop or a crash is paid for once.
        return [self._last or self._observe_one(case) for case in cases]

    def _observe_one(self, case: KeyCase) -> Observation:
        arguments = {"case": case.code, "names": self.key.names, "seed": 0}
        reply = self._notebook_run.ask(self._copy, "observe", arguments)
        self.trouble = reply.trouble or self.trouble
        seen = validated(reply.content.get("seen"), self._names)
        if reply.trouble in OUT_OF_TIME:
            self._last = seen = seen if "endless" in seen else {"endless": True}
        elif reply.trouble and reply.trouble is not Trouble.REFUSED:
            message = f"your code {self._notebook_run.limits.describe(reply.trouble)}"
            self._last = seen = {"error": "Stopped", "message": message}
        return seen


Runs = dict[str, ExerciseRun]  # by the exercise's name


def as_repair(reply: Message) -> Repair | None:
    """The repair in a kernel's reply. Its text only serves to find the line, and is not shown."""
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        source = "" if reply["elsewhere"] else str(reply["source"])[:LONGEST_TEXT]
        line, aspect = int(reply["line"]) % 10**6, Aspect[reply["aspect"]]
        if numbers := [int(number) for number in reply["numbers"][:MOST_EDITS]]:
            return Repair(
                numbers, line, source, aspect, bool(reply["elsewhere"]), int(reply["case"])
            )
    return None
