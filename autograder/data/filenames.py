"""What a file's name says about it."""

import re

# What a bulky file holds. Not empty, so that a lone large PDF is not reported as an empty file.
NOT_READ = b"(too large to read)"

_JUNK = re.compile(
    r"""
    \.[^\s./][^\s/]* | \._.* | \.\.?  # hidden; but ". Sari" is how an LMS writes a one-word name
    | __MACOSX | Thumbs\.db | desktop\.ini | ~\$.* | .*:Zone\.Identifier
    | __pycache__ | .*\.pyc | venv | site-packages | node_modules
    | __zip_filename__ | .*\.otter
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HANDOUTS = re.compile(
    r"(?i)(^|/)((tests|checks|autograder)(/|$)|__\w+__$|(README|LICENSE|requirements)[^/]*$"
    r"|(conftest|experiment|run_analysis|hand_in)\.py$|handout\.html$|pytest\.ini$)"
)
_CODE = re.compile(r"\.(py|ipynb)(\.txt|\.json)?\Z", re.IGNORECASE)
_TEXT = re.compile(r"\.(txt|json)\Z|\A[^.]*\Z", re.IGNORECASE)
# A number before ".gz" is how a browser or an LMS renames a second copy.
_ARCHIVE = re.compile(r"\.(zip|tgz|tar|tar[-\d ()]{0,5}\.gz)\Z", re.IGNORECASE)
_FOREIGN_ARCHIVE = re.compile(r"\.(rar|7z|tar\.(bz2|xz|zst))\Z", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|rtf|pages|html?|png|jpe?g|heic)\Z", re.IGNORECASE)
_EXTENSION = re.compile(r"(?<=.)(\.(py|ipynb|tar))?\.[^.]+\Z", re.IGNORECASE)


def is_handouts(path: str) -> bool:
    """Whether it is one of the handout's own files, which students often hand back."""
    return bool(_HANDOUTS.search(path))


def is_junk(name: str) -> bool:
    """Whether a tool made it rather than a student."""
    return bool(_JUNK.fullmatch(name))


def is_code(name: str) -> bool:
    return bool(_CODE.search(name))


def is_text(name: str) -> bool:
    """Whether it could be code that was saved under another extension."""
    return bool(_TEXT.search(name))


def is_archive(name: str) -> bool:
    return bool(_ARCHIVE.search(name))


def may_hold_code(name: str) -> bool:
    return is_code(name) or is_archive(name) or is_foreign_archive(name)


def is_foreign_archive(name: str) -> bool:
    """Whether it is an archive of a kind that cannot be opened here."""
    return bool(_FOREIGN_ARCHIVE.search(name))


def is_document(name: str) -> bool:
    """Whether it is the sort of thing that students hand in instead of their code."""
    return bool(_DOCUMENT.search(name))


def stem(name: str) -> str:
    """The name without its extension, counting `.py.txt` and `.tar.gz` as one."""
    return _EXTENSION.sub("", name)
