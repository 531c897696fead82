"""Reads the table in a CSV file or spreadsheet, and the numbers and ticks in it.

The message of a `parse_` function's ValueError follows the refused text: "'five' is not a number".
"""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import TypeVar

from autograder.data.errors import UserError
from autograder.data.text import decode_text
from autograder.lms import workbook

MAX_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 100_000_000  # of a workbook
MAX_ROWS = 200_000
MAX_CELLS = 5_000_000
_TOO_MANY = "too many for a class's sheet. Is there a stray cell far from the rest?"
_HEADER_WITHIN = 30  # rows
_SEPARATORS = ",;\t|"
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NUMBER = re.compile(r"[+-]?(\d{1,9}([.,]\d{0,20})?|[.,]\d{1,20})([eE][+-]?0?\d)?")
_LARGEST = 1_000_000
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"[+-]?\d{1,3}(?P<mark>[., '’])\d{3}(?!(?P=mark))[.,]\d+")  # 1,000.00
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

    def identifier(self, row: int, column: int | None) -> str:
        """Brightspace puts a # in front of an id, and a data frame puts .0 behind it."""
        return re.sub(r"^#|^(\d+)\.0$", r"\1", self.text(row, column))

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


def read_sheet(
    path: Path,
    titles: Collection[str],
    wanted: str,
    is_first_row: Callable[[list[str]], bool] = lambda row: False,
) -> Sheet:
    """The table under the row with most of the (squashed) `titles`, which `wanted` describes.

    A header in another language is known by the row under it, for which `is_first_row` holds.
    """
    if not path.is_file():
        raise UserError(f"{path} is not a file.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES // 10**6} MB, too large for a class's sheet.")
    best, found = 0, None
    for separator, rows in _candidate_tables(path):
        top = enumerate(islice(rows(False), _HEADER_WITHIN + 1), 1)
        filled = ((number, row) for number, row in top if "".join(row).strip())
        for (number, row), (_, below) in pairwise(chain(filled, [(0, [])])):
            known = len({squash(cell) for cell in row}.intersection(titles))
            known = known or is_first_row(below) and not is_first_row(row)
            if known > best:
                best, found = known, (separator, rows, number, row)
    if not found:
        raise UserError(f"{path}: found no header row. It needs {wanted}.")

    separator, rows, start, header = found
    header = header[: max(place for place, title in enumerate(header, 1) if title.strip())]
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
        _require_small(path, len(sheet.rows) + 1, width)
        sheet.rows[number] = row[:width] + [""] * (width - len(row))
    return sheet


def _require_small(path: Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise UserError(f"{path} has over {MAX_ROWS:,} rows or {MAX_CELLS:,} cells, {_TOO_MANY}")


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


def _tabs(path: Path, content: bytes) -> list[workbook.Tab]:
    try:
        if content.startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
                raise UserError(f"{path} unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB.")
        tabs = workbook.read_tabs(content)
    except MemoryError:
        raise UserError(
            f"{path} needs over {workbook.MAX_MEMORY_BYTES // 10**6} MB of memory for its cells, "
            f"{_TOO_MANY}"
        ) from None
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UserError(f"{path} can't be read as a spreadsheet ({error}).") from None
    for tab in filter(None, tabs):
        _require_small(path, len(tab), len(tab[0]))
    return tabs


def parse_number(text: str) -> Decimal:
    text = unicodedata.normalize("NFKC", text)
    text = text.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped["mark"], "")
    if not _NUMBER.fullmatch(text) or abs(number := Decimal(text.replace(",", "."))) > _LARGEST:
        raise ValueError("is not a number of points")
    if _THOUSANDS.fullmatch(text):
        raise ValueError("could be thousands or a fraction. Write it without the comma")
    return number


def parse_tick(text: str) -> bool:
    if text.casefold() not in _YES | _NO:
        raise ValueError("is neither yes nor no")
    return text.casefold() in _YES
