"""Moodle writes a time in the teacher's language and zone, and names neither."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache, lru_cache

from babel import Locale, localedata

YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
CLOCK = re.compile(r"(?<![\d.])(\d\d?)[:.](\d\d)(?::(\d\d))?(?![\d.])")
COMMONEST = ("en", "de", "es", "fr", "pt", "it", "nl")  # tried first, as each takes time to load


def has_a_time(text: str) -> bool:
    return bool(CLOCK.search(text) and re.search(r"\d{4}|\d[/.-]\d\d?[/.-]\d", text))


@lru_cache(4096)
def read_time(text: str) -> str | None:
    """The time within `text`, or None. In 05/03/2027 either figure could be the month."""
    year, clock = YEAR.search(text), CLOCK.search(text)
    if not year or not clock:
        return None
    rest = CLOCK.sub(" ", text, 1).casefold()
    figures = [int(number) for number in re.findall(r"\d+", rest)]
    hour, minute, second = (int(part or 0) for part in clock.groups())
    for day, half_days in _days(rest, int(year[0]), figures):
        morning, afternoon = (any(_holds(rest, name) for name in names) for names in half_days)
        on_the_dial = hour % 12 + 12 * afternoon if morning != afternoon and hour <= 12 else hour
        with suppress(ValueError):
            return str(day.replace(hour=on_the_dial, minute=minute, second=second))
    return None


def _days(text: str, year: int, figures: list[int]) -> Iterator[tuple[datetime, list[set[str]]]]:
    """Each day that may be meant, with its language's words for before and after noon."""
    if len(figures) == 3 and figures[0] == year:
        with suppress(ValueError):
            day = datetime(year, figures[1], figures[2])
            yield day, [{"am", "上午", "午前", "오전"}, {"pm", "下午", "午後", "오후"}]
    elif len(figures) == 2:
        others = sorted(name for name in localedata.locale_identifiers() if "_" not in name)
        for language in dict.fromkeys([*COMMONEST, *others]):
            months, weekdays, half_days = _names(language)
            for month in (month for name, month in months.items() if _holds(text, name)):
                with suppress(ValueError):
                    day = datetime(year, month, sum(figures) - year)
                    # The weekday proves the language: Polish listopad is not Croatian listopad.
                    if language == "en" or _holds(text, weekdays[day.weekday()]):
                        yield day, half_days


def _holds(text: str, name: str) -> bool:
    """Basque, for one, adds an ending to a month's name."""
    return bool(re.search(rf"(?<![^\W\d]){re.escape(name)}(?:ren)?(?![^\W\d])", text))


@cache
def _names(language: str) -> tuple[dict[str, int], dict[int, str], list[set[str]]]:
    locale = Locale(language)
    widths = ("wide", "abbreviated") if language == "en" else ("wide",)
    months = {
        name.casefold(): month
        for context in ("format", "stand-alone")
        for width in widths
        for month, name in locale.months[context][width].items()
    }
    weekdays = {day: name.casefold() for day, name in locale.days["format"]["wide"].items()}
    periods = locale.day_periods["format"]["abbreviated"]
    half_days = [{half, periods.get(half, half).casefold()} for half in ("am", "pm")]
    return months, weekdays, half_days
