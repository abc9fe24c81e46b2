"""Which answers are open in which browser tab, so that no two markers are given the same."""

from collections.abc import Iterable
from time import monotonic
from typing import NamedTuple

# An open tab renews its hold. A browser lets one in the background do so only once a minute.
LASTS = 150  # seconds


class Hold(NamedTuple):
    marker: str
    question: str
    aliases: frozenset[str]
    until: float


class Holds:
    def __init__(self) -> None:
        self._by_tab: dict[str, Hold] = {}

    def take(self, tab: str, marker: str, question: str, aliases: Iterable[str]) -> None:
        """Holds these answers for a tab, in place of whatever it held."""
        self._by_tab[tab] = Hold(marker, question, frozenset(aliases), monotonic() + LASTS)

    def release(self, tab: str) -> None:
        self._by_tab.pop(tab, None)

    def release_all(self, marker: str) -> None:
        self._by_tab = {tab: hold for tab, hold in self._by_tab.items() if hold.marker != marker}

    def others(self, tab: str, question: str) -> dict[str, str]:
        """By a submission's alias: who has its answer open in another tab."""
        self._by_tab = {t: hold for t, hold in self._by_tab.items() if hold.until > monotonic()}
        return {
            alias: hold.marker
            for other, hold in self._by_tab.items()
            if other != tab and hold.question == question
            for alias in hold.aliases
        }
