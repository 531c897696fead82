"""A notebook's cells as a person reads them: prose, code, and what the code showed."""

import base64
import json
import mimetypes
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from autograder.data.text import decode_text, encodable
from autograder.data.written import UNSHOWN, Block

MAX_TEXT = 50_000  # characters of one cell or output
MAX_PICTURE = 5_000_000  # bytes
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_TEXTS: dict[str, Any] = {"text/markdown": "markdown", "text/latex": "markdown"}
_TEXTS |= {"text/html": "html", "text/plain": "text"}
_SHOWN = re.compile(r"""(!\[[^\]\n]{0,300}\]\(|<img\s[^<>]{0,300}?src=["'])([^)"'\n]{1,300})""")
_EMBEDDED = re.compile(r"data:image/[\w+]+;base64,[\w+/=]+")
_FIGURE = re.compile(r"^image/|plotly|vega|bokeh|holoviews|widget-view")  # by its media type
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class ShownCell:
    is_code: bool
    text: str
    saved: dict[str, Any]  # as the notebook holds it

    def meta(self, *keys: str) -> Any:
        """The value at this path in its metadata, if there is one."""
        value = self.saved.get("metadata")
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value


def read_cells(data: bytes) -> list[ShownCell] | None:
    """None if the notebook is damaged."""
    try:
        cells = json.loads(decode_text(data), strict=False)["cells"]
        return [ShownCell(c["cell_type"] == "code", _joined(c.get("source")), c) for c in cells]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def blocks_of(cell: ShownCell, path: str, files: Mapping[str, bytes]) -> Iterator[Block]:
    """Markdown comes with its pictures inside, whether attached or among the `files`."""
    if not cell.is_code:
        yield Block("markdown", _with_pictures(cell, path, files))
        return
    yield Block("code", clipped(cell.text))
    outputs = cell.saved.get("outputs")
    outputs = outputs if isinstance(outputs, list) else []
    yield from filter(None, map(_output, outputs))
    if any(map(_is_unshown, outputs)):  # or the marker would take it that there is no figure
        yield UNSHOWN


def pictures_shown(cell: ShownCell, path: str, files: Mapping[str, bytes]) -> list[str]:
    named = (_beside(path, found[2]) for found in _SHOWN.finditer(cell.text))
    return [name for name in named if name in files]


def picture(path: str, data: bytes) -> str:
    """A file as a `data:` address. Empty unless it is a picture that can be shown."""
    kind = mimetypes.guess_type(path)[0]
    is_shown = kind in PICTURES and len(data) <= MAX_PICTURE
    return f"data:{kind};base64,{base64.b64encode(data).decode()}" if is_shown else ""


def clipped(text: str) -> str:
    if len(text) <= MAX_TEXT:
        return text
    return f"{text[:MAX_TEXT]}\n\n[{len(text) - MAX_TEXT:,} more characters are not shown]"


def _with_pictures(cell: ShownCell, path: str, files: Mapping[str, bytes]) -> str:
    attached, room = cell.saved.get("attachments"), 4 * MAX_PICTURE

    def embed(found: re.Match[str]) -> str:
        nonlocal room
        name, address = _beside(path, found[2]), ""
        if found[2].startswith("attachment:") and isinstance(attached, dict):
            address = _picture_in(attached.get(unquote(found[2].removeprefix("attachment:"))))
        elif name in files and room > 0:
            address = picture(name, files[name])
        room -= len(address)
        return found[1] + address if address and room > 0 else found[0]

    is_short = len(cell.text) <= room and len(_EMBEDDED.sub("", cell.text)) <= MAX_TEXT
    return _SHOWN.sub(embed, cell.text if is_short else clipped(cell.text))


def _beside(path: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(address.strip())))


def _output(output: object) -> Block | None:
    match output:
        case {"output_type": "stream", "name": "stdout", "text": text}:
            return Block("text", clipped(_COLOUR.sub("", _joined(text))))
        case {"output_type": "error", "ename": name, "evalue": value}:
            return Block("text", clipped(f"{_joined(name)}: {_joined(value)}"))
        case {"data": dict(bundle)}:
            if address := _picture_in(bundle):
                return Block("image", address)
            for mime, kind in _TEXTS.items():
                if text := _joined(bundle.get(mime)):
                    return Block(kind, clipped(text))
    return None


def _is_unshown(output: object) -> bool:
    match output:
        case {"data": dict(bundle)} if not _picture_in(bundle):
            html = _joined(bundle.get("text/html"))
            is_script = "<script" in html and "<table" not in html  # Colab's tables have one too
            return is_script or any(map(_FIGURE.search, bundle))
    return False


def _picture_in(bundle: object) -> str:
    for kind in PICTURES if isinstance(bundle, dict) else ():
        text = _joined(bundle.get(kind))  # type: ignore[attr-defined]
        if 0 < len(text) <= MAX_PICTURE * 4 / 3:
            encoded = base64.b64encode(text.encode()).decode() if "<" in text else text
            return f"data:{kind};base64,{re.sub(r'[^A-Za-z0-9+/=]', '', encoded)}"
    return ""


def _joined(value: object) -> str:
    """A notebook holds text as a string or a list of them."""
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str))
    return encodable(text).replace("\r\n", "\n")
