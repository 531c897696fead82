"""Bytes as text, in the encodings that editors and spreadsheets really save."""

from charset_normalizer import from_bytes

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def decode_text(data: bytes) -> str:
    """The text without its byte order mark. Latin-1 reads any bytes, so this never fails."""
    # Code and tables look like noise, so no reading is rejected or ranked for its looks.
    readings = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    return str(min(readings, key=lambda reading: _rank(reading.could_be_from_charset)))


def _rank(encodings: list[str]) -> int:
    return min(map(_ENCODINGS.index, encodings))
