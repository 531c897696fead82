"""A student's page as another kind of file, since Canvas names it after their own upload.

Each is made from the page itself, so that all say the same.
"""

import io
import re
import tarfile
import textwrap
import zipfile
from collections.abc import Callable
from functools import partial
from html.parser import HTMLParser
from typing import NamedTuple

import msgspec

from autograder.lms.returning import PAGE

_WIDTH = 96
_PDF_LINES = 64
_HEADINGS = {"h1": "# ", "h2": "## ", "h3": "### "}
_BLOCKS = {*_HEADINGS, "p", "li", "tr", "pre", "div", "summary", "figcaption", "section"}
# By class: what the page shows by its style alone.
_LABELS = {"hint": "Hint: ", "score": "Score: "}
_TICKS = {"checks failed": "✗ ", "checks passed": "✓ "}
# What goes before each part of a formula that a browser would have stacked or raised.
_FORMULAS = {"msub": " _", "msup": " ^", "msubsup": " _^", "mfrac": " /", "msqrt": "√"}
_CODE = re.compile(r"(`[^`]+`)")


class _Paragraph(NamedTuple):
    tag: str
    text: str  # with `backticks` around code. A picture's is its address


class _PageReader(HTMLParser):
    def __init__(self, page: bytes) -> None:
        super().__init__()
        self.paragraphs: list[_Paragraph] = []
        self._tag = self._text = self._tick = ""
        self._formula: list[tuple[list[str], str]] = []  # open parts: signs to come, and the end
        self.feed(page.decode().partition("<body>")[2])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        kind = given.get("class", "")
        if tag == "math" or self._formula:
            signs = self._formula[-1][0] if self._formula else []
            is_bracketed = bool(signs) and tag == "mrow"
            self._text += (signs.pop(0).strip() if signs else "") + ("(" if is_bracketed else "")
            self._formula.append(([*_FORMULAS.get(tag, "")], ")" if is_bracketed else ""))
        elif tag in _BLOCKS:
            self._end_paragraph()
            self._tag = tag
            self._text = self._tick if tag == "li" else _LABELS.get(kind, "")
        elif tag == "ul":
            self._tick = _TICKS.get(kind, "")
        elif tag == "img":
            self._end_paragraph()
            self.paragraphs.append(_Paragraph(tag, given.get("src", "")))
        elif line := given.get("data-line"):
            self._text += f"{'>' if kind == 'here' else ' '}{line:>4}  "
        elif tag == "code" and self._tag != "pre":
            self._text += "`"
        elif kind == "number" and self._text.strip():
            self._text = self._text.rstrip() + (" · " if self._tag == "li" else ": ")
        elif kind == "tag":
            self._text += "· "
        elif tag in ("td", "th", "br") or (tag == "span" and self._tag == "li"):
            self._text += " "

    def handle_endtag(self, tag: str) -> None:
        if self._formula:
            self._text += self._formula.pop()[1]
        elif tag in _BLOCKS:
            self._end_paragraph()
        elif tag == "code" and self._tag != "pre":
            self._text += "`"

    def handle_data(self, data: str) -> None:
        self._text += data.strip() if self._formula else data

    def _end_paragraph(self) -> None:
        if self._text.strip():
            text = self._text.rstrip() if self._tag == "pre" else " ".join(self._text.split())
            self.paragraphs.append(_Paragraph(self._tag, text))
        self._tag = self._text = ""


def _lines(page: bytes) -> list[str]:
    lines: list[str] = []
    before = ""
    for tag, text in _PageReader(page).paragraphs:
        if lines and before != "figcaption" and not (tag == before and tag in ("li", "tr")):
            lines.append("")
        if tag == "pre":
            lines += (f"    {line}" for line in text.replace("\0", "").splitlines())
        elif tag == "img":
            lines.append("(A picture is left out here. Your instructor has the page with it.)")
        else:
            lines += textwrap.wrap(text, _WIDTH) if len(text) > _WIDTH else [text]
        if tag in ("h1", "h2"):
            lines.append(("=" if tag == "h1" else "-") * len(lines[-1]))
        before = tag
    return lines


def _as_text(page: bytes, margin: str = "") -> bytes:
    return "".join(f"{margin}{line}".rstrip() + "\n" for line in _lines(page)).encode()


def _markdown(tag: str, text: str) -> str:
    if tag == "img":
        return f"![A picture]({text})"
    if tag == "pre":
        fence = "```" + max(re.findall("`+", text), key=len, default="")
        return f"{fence}\n{text}\n{fence}"
    parts = _CODE.split(text)
    parts[::2] = (re.sub(r"[\\`*_\[\]<>&~|]|^[#+-]", r"\\\g<0>", part) for part in parts[::2])
    # Jupyter takes what lies between two dollar signs for a formula, unless tags part them.
    parts[::2] = (part.replace("$", "<span>$</span>") for part in parts[::2])
    return ("- " if tag in ("li", "tr") else _HEADINGS.get(tag, "")) + "".join(parts)


def _as_notebook(page: bytes) -> bytes:
    """Only Markdown, which shows without being run or trusted. Each question has a cell."""
    cells: list[list[str]] = [[]]
    for tag, text in _PageReader(page).paragraphs:
        if tag == "h2":
            cells.append([])
        cells[-1].append(_markdown(tag, text))
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "cells": [
            {"cell_type": "markdown", "metadata": {}, "source": "\n\n".join(cell)} for cell in cells
        ],
    }
    return msgspec.json.encode(notebook)


def _as_zip(page: bytes) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(PAGE, page)
    return file.getvalue()


def _as_tar(page: bytes, compressed: bool = False) -> bytes:
    file, member = io.BytesIO(), tarfile.TarInfo(PAGE)
    member.size = len(page)
    with tarfile.open(fileobj=file, mode="w:gz" if compressed else "w") as archive:
        archive.addfile(member, io.BytesIO(page))
    return file.getvalue()


def _as_pdf(page: bytes) -> bytes:
    import warnings

    from matplotlib.backends.backend_pdf import PdfPages  # slow to import, and seldom needed
    from matplotlib.figure import Figure

    lines = [part for line in _lines(page) for part in textwrap.wrap(line, _WIDTH) or [""]]
    with warnings.catch_warnings(action="ignore"), PdfPages(file := io.BytesIO()) as pdf:
        for start in range(0, len(lines), _PDF_LINES):
            sheet, text = Figure((8.3, 11)), "\n".join(lines[start : start + _PDF_LINES])
            sheet.text(0.07, 0.95, text, family="monospace", size=9, va="top", parse_math=False)
            pdf.savefig(sheet)
    return file.getvalue()


# By extension. Those that keep most of the page come first.
_FORMS: dict[tuple[str, ...], Callable[[bytes], bytes]] = {
    (".html", ".htm"): bytes,
    (".zip",): _as_zip,
    (".ipynb",): _as_notebook,
    (".tar.gz", ".tgz"): partial(_as_tar, compressed=True),
    (".tar",): _as_tar,
    (".py",): partial(_as_text, margin="# "),
    (".txt", ".md"): _as_text,
    (".pdf",): _as_pdf,
}


def best_form(paths: list[str], page: bytes) -> tuple[str, bytes] | None:
    """The path that suits the page best, with the page as that kind of file, if any can hold it."""
    for extensions, convert in _FORMS.items():
        for path in paths:
            if path.lower().endswith(extensions):
                return path, convert(page)
    return None
