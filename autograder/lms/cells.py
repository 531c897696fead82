"""Parses numbers, times and ticks as people type them.

A ValueError's message is written to follow the text that was refused: "'five' is not a number".
"""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_NUMBER = re.compile(r"[+-]?(\d{1,9}([.,]\d{0,20})?|[.,]\d{1,20})([eE][+-]?0?\d)?")
_LARGEST = 1_000_000
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_ZONE_NAME = re.compile(r"\s+\[?([A-Z][A-Za-z]+(?:/[A-Za-z_+-]+)+)\]?$")
_YES = {"yes", "y", "true", "x", "1", "ex", "excused", "✓", "✔"}
_NO = {"no", "n", "false", "0"}


def parse_number(text: str) -> Decimal:
    text = unicodedata.normalize("NFKC", text)
    text = text.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    if not _NUMBER.fullmatch(text) or abs(number := Decimal(text.replace(",", "."))) > _LARGEST:
        raise ValueError("is not a number of points")
    if _THOUSANDS.fullmatch(text):
        raise ValueError("could be thousands or a fraction. Write it without the comma")
    return number


def parse_tick(text: str) -> bool:
    if text.casefold() not in _YES | _NO:
        raise ValueError("is neither yes nor no")
    return text.casefold() in _YES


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
    except (ValueError, OverflowError):
        raise ValueError("is not a time, such as 2026-02-03 23:59") from None
    if moment.date() != other.date():
        raise ValueError("needs a year, a month and a day, such as 2026-02-03 23:59")
    if moment.hour != other.hour:
        moment = moment.replace(hour=23, minute=59)
    if any(name and name != moment.tzname() for name in abbreviations):
        raise ValueError("has a zone that is not the course's. Give an offset, such as -05:00")
    return moment
