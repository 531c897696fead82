"""Reads the table in a CSV file or spreadsheet, and the numbers, times and ticks in it.

The message of a `parse_` function's ValueError follows the refused text: "'five' is not a number".
"""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from autograder.data.errors import UserError
from autograder.data.text import decode_text

MAX_BYTES = 20_000_000
_HEADER_WITHIN = 30  # rows
_SEPARATORS = ",;\t|"
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NUMBER = re.compile(r"[+-]?(\d{1,9}([.,]\d{0,20})?|[.,]\d{1,20})([eE][+-]?0?\d)?")
_LARGEST = 1_000_000
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_ZONE_NAME = re.compile(r"\s+\[?([A-Z][A-Za-z]+(?:/[A-Za-z_+-]+)+)\]?$")
_YES = {"yes", "y", "true", "x", "1", "ex", "excused", "✓", "✔"}
_NO = {"no", "n", "false", "0"}

T = TypeVar("T")


@dataclass(frozen=True)
class Sheet:
    path: Path
    separator: str
    header: list[str]
    rows: dict[int, list[str]]  # by the number that a spreadsheet shows; as wide as the header

    def column(self, *titles: str) -> int | None:
        """The place of the first of these titles that the sheet has."""
        present = [squash(title) for title in self.header]
        for title in titles:
            if present.count(title) > 1:
                twice = self.header[present.index(title)]
                raise UserError(f"{self.path}: two columns are titled {twice!r}. Keep one.")
            if title in present:
                return present.index(title)
        return None

    def text(self, row: int, column: int | None) -> str:
        """A cell, with its spacing tidied and any guard against spreadsheets taken off."""
        cell = "" if column is None else " ".join(self.rows[row][column].split())
        return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell.lstrip("'")

    def value(self, row: int, column: int | None, parse: Callable[[str], T]) -> T | None:
        """None for a blank cell or a dash. `parse` raises a ValueError that says what is wrong."""
        text = self.text(row, column)
        if column is None or text in ("", "-"):
            return None
        try:
            return parse(text)
        except ValueError as error:
            raise self.error(row, f"{self.header[column].strip()} {text!r} {error}") from None

    def error(self, row: int, cause: str) -> UserError:
        return UserError(f"{self.path}, row {row}: {cause}.")


def squash(title: str) -> str:
    """What is left of a title without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", title).casefold())


def read_sheet(path: Path, titles: Collection[str], wanted: str) -> Sheet:
    """The table under the row with most of the (squashed) `titles`, which `wanted` describes."""
    if not path.is_file():
        raise UserError(f"{path} is not a file.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES // 10**6} MB, too large for a class's sheet.")
    best, found = 0, None
    for separator, rows in _candidate_tables(path):
        for number, row in enumerate(islice(rows(False), _HEADER_WITHIN), 1):
            known = len({squash(cell) for cell in row}.intersection(titles))
            if known > best:
                best, found = known, (separator, rows, number, row)
    if not found:
        raise UserError(f"{path}: found no header row. It needs {wanted}.")

    separator, rows, start, header = found
    while not header[-1].strip():
        header = header[:-1]
    sheet, width = Sheet(path, separator, header, {}), len(header)
    for number, row in enumerate(rows(True), 1):
        if number <= start or not "".join(row).strip() or row[:width] == header:
            continue
        if "".join(row[width:]).strip():
            raise sheet.error(
                number,
                f"it has more cells than the header. Title every column, and put quotes around "
                f"text with {separator!r} in it",
            )
        sheet.rows[number] = row[:width] + [""] * (width - len(row))
    return sheet


def _candidate_tables(path: Path) -> Iterator[tuple[str, Callable[[bool], Iterable[list[str]]]]]:
    """The file split by each separator, or each tab of a workbook.

    Each comes as its separator and a function that gives its rows. That function's argument says
    whether a misplaced quote is an error.
    """
    content = path.read_bytes()
    if content.startswith(_WORKBOOK):
        for tab in _tabs(path, content):
            yield ",", lambda strict, tab=tab: tab  # type: ignore[misc]
    else:
        text = decode_text(content)
        for mark in _SEPARATORS:
            yield mark, partial(_split, path, text, mark)


def _split(path: Path, text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=strict)
    number = 0
    try:
        for row in reader:
            number += 1
            yield row
    except csv.Error as error:
        if strict:
            raise UserError(f"{path}, row {number + 1}: a quote is misplaced ({error}).") from None


def _tabs(path: Path, content: bytes) -> Iterator[list[list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            yield [[_cell_text(cell) for cell in row] for row in rows]
    except CalamineError as error:
        raise UserError(f"{path} can't be read as a spreadsheet ({error}).") from None


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return cell.isoformat() if isinstance(cell, date) else str(cell)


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
