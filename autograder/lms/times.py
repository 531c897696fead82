"""Reads times as people and systems write them.

The message of a ValueError follows the refused text: "'soon' is not a time".
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_ZONE_NAME = re.compile(r"\s+\[?([A-Z][A-Za-z]+(?:/[A-Za-z_+-]+)+)\]?$")
_DOTTED_CLOCK = re.compile(r"(?<![\d.:])(\d\d?)\.(\d\d)(?![\d.])")
_CLOCK = re.compile(r"(?<![\d.:])(\d\d?) ?[:.h] ?(\d\d)(?![\d.])(?::\d\d)?")
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_YEARS = range(1970, 3000)  # far from where arithmetic on times overflows
_CONTEXTS = "format", "stand-alone"  # a name may be spelled differently within a date
_HALVES = {0: r"\ba\.? ?m\b|上午|午前|오전|\bص\b", 12: r"\bp\.? ?m\b|下午|午後|오후|\bم\b"}


def is_credible(moment: datetime) -> bool:
    return moment.year in _YEARS


def as_shown(moment: datetime) -> datetime:
    """Without any zone. Worksheets' times are compared so, as only some may name theirs."""
    return moment.replace(tzinfo=None)


def is_later(one: datetime | None, other: datetime | None) -> bool:
    """Of two times from worksheets. False if either is unknown."""
    return bool(one and other and as_shown(one) > as_shown(other))


def parse_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("names no time zone, such as America/New_York") from None


def parse_time(text: str, zone: tzinfo | None = None) -> datetime:
    """A bare date means the end of that day. `zone` stands in where the text names none."""
    if named := _ZONE_NAME.search(text):
        text, zone = text[: named.start()], parse_zone(named[1])
    # dateutil reads "UTC-5" the POSIX way, with the sign reversed.
    text = re.sub(r"(?i)(UTC|GMT)(?=[+-]\d)|o'clock", "", text)
    text = _DOTTED_CLOCK.sub(r"\1:\2", text)  # or its minutes would be dropped
    year_first, dotted = re.match(r"\d{4}", text), re.match(r"\d+\.\d+\.\d+", text)
    orders = [False] if year_first else [True] if dotted else [False, True]
    moment, *others = (_read_time(text, zone, day_first) for day_first in orders)
    if others and others != [moment]:
        raise ValueError(
            f"could be {moment:%B %d} or {others[0]:%B %d}. Write it year-month-day, and if your "
            "spreadsheet changes it back, save the sheet as .xlsx"
        )
    return moment


def _read_time(text: str, zone: tzinfo | None, day_first: bool) -> datetime:
    from dateutil import parser

    abbreviations = []

    def find_zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset)) if offset else UTC
        abbreviations.append(name)
        return zone

    # Whatever comes out differently under two defaults was not in the text.
    try:
        moment, other = (
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=find_zone)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
        )
    except (ValueError, ArithmeticError):
        raise ValueError("is not a time, such as 2026-02-03 23:59") from None
    if moment.date() != other.date():
        raise ValueError("needs a year, a month and a day, such as 2026-02-03 23:59")
    if not is_credible(moment):
        raise ValueError(f"is not in the years {_YEARS[0]} to {_YEARS[-1]}")
    if moment.hour != other.hour:
        moment = moment.replace(hour=23, minute=59)
    if any(name and name != moment.tzname() for name in abbreviations):
        raise ValueError("has a zone that is not the course's. Give an offset, such as -05:00")
    return moment


def has_time(text: str) -> bool:
    return bool(_YEAR.search(text) and _CLOCK.search(text))


def parse_spelled_time(text: str) -> datetime:
    """Like `parse_time`, but also a time written out in another language."""
    try:
        return parse_time(text)
    except ValueError:
        if moment := _translated(text.casefold()):
            return moment
        raise


def _translated(text: str) -> datetime | None:
    clock, date = _CLOCK.search(text), _CLOCK.sub(" ", text)
    if not clock or not (year := _YEAR.search(date)):
        return None
    hour, minute = map(int, clock.groups())
    for start, mark in _HALVES.items():
        if re.search(mark, text):
            hour = hour % 12 + start
    numbers = [int(number) for number in re.findall(r"\d+", _YEAR.sub(" ", date))]
    if len(numbers) == 2 and not re.search(r"\d", date[: year.start()]):  # 2026年 2月 3日
        readings: Iterable[tuple[int, int | None]] = [(numbers[0], None)]
    else:
        readings = _months_and_weekdays(_spaced(date)) if len(numbers) == 1 else []
    for month, weekday in readings:
        with suppress(ValueError, OverflowError):
            moment = datetime(int(year[0]), month, numbers[-1], hour, minute)
            if weekday in (None, moment.weekday()):
                return moment
    return None


def _months_and_weekdays(words: str) -> Iterator[tuple[int, int]]:
    """Each pair that these words name in some one language.

    The weekday settles the language: "listopad" is October in Zagreb and November in Prague.
    """
    for months, weekdays in map(_calendar, _languages()):
        for weekday_name, weekday in weekdays.items():
            if weekday_name in words:
                rest = words.replace(weekday_name, " ", 1)
                yield from ((month, weekday) for name, month in months.items() if name in rest)


@cache
def _languages() -> list[str]:
    from babel.localedata import locale_identifiers

    return sorted(name for name in locale_identifiers() if len(name) == 2)


@cache
def _calendar(language: str) -> tuple[dict[str, int], dict[str, int]]:
    """The numbers of months and weekdays, by name."""
    from babel import Locale

    locale = Locale(language)
    months = {
        _spaced(name): number
        for context in _CONTEXTS
        for width in ("wide", "abbreviated")
        for number, name in locale.months[context][width].items()
    }
    weekdays = {
        _spaced(name.removesuffix("-feira")): number  # which Portuguese may leave off
        for context in _CONTEXTS
        for number, name in locale.days[context]["wide"].items()
    }
    return months, weekdays


def _spaced(text: str) -> str:
    """Words between single spaces, so that one is found in another only as a whole."""
    words = re.sub(r"[.,'’()-]", " ", text.casefold()).split()
    return f" {' '.join(words)} "
