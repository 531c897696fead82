"""Text from outside: decoding it, and making it safe to print."""

import re

_ENCODINGS = ["utf_16", "utf_32", "cp1252", "latin_1"]  # what editors and spreadsheets save
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def decode_text(data: bytes) -> str:
    """The text without its byte order mark. Latin-1 decodes any bytes, so this never fails."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes  # which a worker should not wait for

        # Code and tables look like noise to the detector, so it gets no threshold for noise.
        guesses = from_bytes(
            data, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
        )
        return str(guesses.best())


def encodable(text: str) -> str:
    """The text with "?" for each half of a character, which Python and JSON allow but UTF-8 not."""
    return str.encode(text, errors="replace").decode()


def printable(text: str, *, one_line: bool = False) -> str:
    """The text without control characters, which a terminal would obey.

    Each becomes "?", apart from tabs and line breaks. With `one_line`, for names and paths,
    every unprintable character is spelled out as an escape.
    """
    if one_line:
        return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return _CONTROL.sub("?", text)
