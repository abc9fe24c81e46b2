"""Reads Moodle's times and lengths of time, in the teacher's language and with no zone."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache, lru_cache

from babel import Locale, localedata
from babel.units import format_unit

YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
CLOCK = re.compile(r"(?<![\d.])(\d\d?)[:.](\d\d)(?::(\d\d))?(?![\d.])")
COMMONEST = ("en", "de", "es", "fr", "pt", "it", "nl", "ja", "zh")  # first: each is slow to load
SECONDS = {"year": 365 * 86_400, "day": 86_400, "hour": 3_600, "minute": 60, "second": 1}
AMOUNT = re.compile(r"(\d+)\s*([^\W\d]+)")


def read_duration(text: str) -> int | None:
    """The seconds in a text such as "1 day 6 hours late", or None if its units are unknown."""
    amounts = AMOUNT.findall(text.casefold())
    for language in _languages() if amounts else ():
        units = [_unit(word, language) for _, word in amounts]
        # Moodle gives the greatest unit and the one below it, and drops the rest.
        if all(units) and units == sorted(set(units), reverse=True):
            seconds = sum(int(n) * unit for (n, _), unit in zip(amounts, units, strict=True))
            return seconds + (units[-1] > 1)
    return None


@cache
def _unit(word: str, language: str) -> int:
    """A unit's seconds, or 0. Moodle shortens some ("mins"), and Japanese runs on."""
    for unit, seconds in SECONDS.items():
        forms = (format_unit(n, f"duration-{unit}", locale=language) for n in (1, 2, 5))
        for _, name in AMOUNT.findall(" ".join(forms).casefold()):
            is_short = len(stem := word.removesuffix("s")) >= 3 and name.startswith(stem)
            if word == name or is_short or (not word.isascii() and word.startswith(name)):
                return seconds
    return 0


@cache
def _languages() -> list[str]:
    others = sorted(name for name in localedata.locale_identifiers() if "_" not in name)
    return list(dict.fromkeys([*COMMONEST, *others]))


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
        for language in _languages():
            months, weekdays, half_days = _names(language)
            for month in (month for name, month in months.items() if _holds(text, name)):
                with suppress(ValueError):
                    day = datetime(year, month, sum(figures) - year)
                    # The weekday proves the language: Polish listopad is not Croatian listopad.
                    if language == "en" or _holds(text, weekdays[day.weekday()]):
                        yield day, half_days


def _holds(text: str, name: str) -> bool:
    """Whether `name` is a word of `text`, with or without the ending that Basque adds."""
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
