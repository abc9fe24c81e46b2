"""The marks that `publish` has sent, by which it tells them from those entered in Canvas."""

import json
import os
import threading
from collections.abc import Iterable
from pathlib import Path

FORMAT = 1
JOURNAL_FILE = "published.jsonl"


class Journal:
    """A mark is noted before it is sent, and again once it is there, so a kill loses nothing."""

    def __init__(self, path: Path, address: str) -> None:
        self._path, self._assignment = path, address.partition("/courses/")[2]
        self._lock = threading.Lock()
        self._ours: dict[str, set[float | None]] = {}
        for line in path.read_bytes().splitlines() if path.is_file() else []:
            try:
                entry = json.loads(line)
                if entry["assignment"] == self._assignment:
                    self._take(entry["student"], entry["mark"], entry["arrived"])
            except (ValueError, KeyError, TypeError):
                continue  # cut short. Without it, a mark is at worst taken for a person's

    def ours(self, key: str) -> set[float | None]:
        """What Canvas may hold if nobody else has touched it."""
        return self._ours.get(key, {None})

    def note(self, keys: Iterable[str], mark: float, arrived: bool) -> None:
        with self._lock, self._path.open("a", encoding="utf-8") as file:
            for key in keys:
                self._take(key, mark, arrived)
                entry = {"assignment": self._assignment, "student": key, "mark": mark}
                # The break comes first, so that a line which was cut short spoils no other.
                file.write("\n" + json.dumps({"format": FORMAT, **entry, "arrived": arrived}))
            file.flush()
            os.fsync(file.fileno())

    def _take(self, key: str, mark: float, arrived: bool) -> None:
        self._ours[key] = {mark} if arrived else {mark, *self.ours(key)}
