"""Sends each student's mark, comment and pages in one request, after a fresh look at Canvas."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial

from perclib.lms.canvas_api.client import AT_ONCE, RequestFailed, Unavailable, retried
from perclib.lms.canvas_api.endpoints import CanvasAssignment, CanvasSubmission
from perclib.lms.canvas_api.updates import Update, free_to_go
from perclib.terminal import progress

MOST_UNAVAILABLE = 10  # failures, after which Canvas is taken to be down


def send_updates(canvas: CanvasAssignment, updates: Mapping[str, Update], overwrite: bool) -> None:
    """Sends those that have not arrived. Each update then says what has become of it."""

    def send(together: Sequence[CanvasSubmission], own: Sequence[Update]) -> None:
        # The slow part comes first, so that the look is as fresh as can be.
        for update in own:
            _upload_pages(canvas, update)
        # Canvas may act and lose its answer, so each try looks at what has arrived.
        for update in free_to_go([*map(canvas.afresh, together)], updates, overwrite):
            _post(canvas, update)

    pool, tasks, unavailable = ThreadPoolExecutor(AT_ONCE), {}, 0
    try:
        for together in canvas.marked_together:
            own = [updates[each.key] for each in together if each.key in updates]
            if not all(update.has_arrived for update in own):
                tasks[pool.submit(retried, partial(send, together, own))] = own
        for task in progress(as_completed(tasks), "Sending", len(tasks)):
            try:
                task.result()
            except RequestFailed as error:
                for update in tasks[task]:
                    update.failure = str(error)
                unavailable += isinstance(error, Unavailable)
                if unavailable == MOST_UNAVAILABLE:
                    break
    finally:
        pool.shutdown(cancel_futures=True)


def _upload_pages(canvas: CanvasAssignment, update: Update) -> None:
    if update.lacks_comment and not update.file_ids:
        pages = sorted(update.pages.iterdir())
        update.file_ids = [canvas.attach(update.submission, page) for page in pages]


def _post(canvas: CanvasAssignment, update: Update) -> None:
    mark = f"{update.mark:.2f}" if update.lacks_mark else None
    comment = update.comment if update.lacks_comment else None
    if mark or comment:
        _upload_pages(canvas, update)
        update.submission = canvas.post(update.submission, mark, comment, update.file_ids)
        if not update.is_marked:
            raise RequestFailed(f"Canvas has made the mark {update.submission.mark} of it")
    update.has_arrived = True
