"""Sends each student's mark, comment and pages in one request, after a fresh look at Canvas.

Canvas's bulk job would take fewer requests. But it runs on after we are killed, and may fail half
way, so that nobody could tell what to send again.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field

from perclib.lms.canvas_api.client import AT_ONCE, TRIES, RequestFailed, Unavailable, pause
from perclib.lms.canvas_api.endpoints import CanvasAssignment, CanvasSubmission
from perclib.lms.canvas_api.parcels import Parcel, objections
from perclib.terminal import progress

MOST_UNAVAILABLE = 10  # failures, after which Canvas is taken to be down


@dataclass
class Sender:
    canvas: CanvasAssignment
    parcels: Mapping[str, Parcel]
    overwrite: bool
    sent: set[str] = field(default_factory=set)
    held: dict[str, str] = field(default_factory=dict)  # the reason, by key
    failed: dict[str, str] = field(default_factory=dict)

    def send(self, groups: Sequence[Sequence[CanvasSubmission]]) -> None:
        """Sends to each group that Canvas gives one mark, which is most often one student."""
        pool, unavailable = ThreadPoolExecutor(AT_ONCE), 0
        try:
            tasks = {pool.submit(self._persist, group): group for group in groups}
            for task in progress(as_completed(tasks), "Sending", len(tasks)):
                try:
                    task.result()
                except RequestFailed as error:
                    keys = {each.key for each in tasks[task]} & self.parcels.keys()
                    self.failed |= dict.fromkeys(keys - self.sent - self.held.keys(), str(error))
                    unavailable += isinstance(error, Unavailable)
                    if unavailable == MOST_UNAVAILABLE:
                        break
        finally:
            pool.shutdown(cancel_futures=True)

    def _persist(self, group: Sequence[CanvasSubmission]) -> None:
        """Sends, with retries. Canvas may act and lose its answer, so each try looks first."""
        files: dict[str, list[int]] = {}
        for failures in range(1, TRIES + 1):
            try:
                return self._try(group, files)
            except Unavailable:
                if failures == TRIES:
                    raise
                pause(failures + 2)

    def _try(self, group: Sequence[CanvasSubmission], files: dict[str, list[int]]) -> None:
        # The slow part comes first, so that the look is as fresh as can be.
        for old in group:
            parcel = self.parcels.get(old.key)
            if parcel and old.key not in files and parcel.lacks_comment(old):
                files[old.key] = self._attach(parcel)
        now = [self.canvas.afresh(old) for old in group]
        held = objections(now, self.parcels, self.overwrite)
        self.held |= held
        going = [each for each in now if each.key in self.parcels and each.key not in held]
        for each in going:
            self._update(self.parcels[each.key], each, files.get(each.key))
            self.sent.add(each.key)

    def _update(self, parcel: Parcel, now: CanvasSubmission, files: list[int] | None) -> None:
        mark = f"{parcel.mark:.2f}" if parcel.lacks_mark(now) else None
        comment = parcel.comment if parcel.lacks_comment(now) else None
        if mark or comment:
            files = (files or self._attach(parcel)) if comment else []
            if not parcel.is_marked(after := self.canvas.update(now, mark, comment, files)):
                raise RequestFailed(f"Canvas has made the mark {after.mark} of it")

    def _attach(self, parcel: Parcel) -> list[int]:
        pages = {path.name: path.read_bytes() for path in sorted(parcel.pages.iterdir())}
        return self.canvas.attach(parcel.submission, pages)
