"""Comments and Markdown as phrases, most of which outlast rewrapping and a changed word or two."""

import re
import unicodedata
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from autograder.similarity.lexing import TextLine

_FEWEST_WORDS = 3  # different ones in a phrase, and in a row to count as quoting the given text
_SHORT = 12  # words. A paragraph of no more is one phrase
_PHRASE = 4  # words in each phrase of a longer one
_ONE_IN = 3  # phrases is kept, to save memory. Its words decide, so a copy keeps the same ones
# Formulas, tags and addresses are long, and equal without any copying.
_MARKUP = re.compile(r"\$\$[^$]*+\$\$|\$[^$\n]*+\$|</?[a-z][^<>]*+>|(?:https?|data):\S++")
# Chinese and Japanese have no spaces, so each character counts. Numbers don't: anyone may paste
# the table that the handout's code prints.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")


class Phrase(NamedTuple):
    words: str
    first: int  # line
    last: int


class PhraseReader:
    """Leaves out whatever quotes the given text."""

    def __init__(self, given: list[str]) -> None:
        self._given = {run for text in given for run in _runs(_words(text))}
        self._given |= {run for text in given for run in _runs(_words(_without_markup(text)))}

    def paragraphs(self, lines: list[TextLine]) -> Iterator[list[Phrase]]:
        """A paragraph is the student's own lines, one directly below another."""
        rows = _without_markup("\n".join(line.text for line in lines)).split("\n")
        paragraph: list[tuple[str, int]] = []  # each word, with the number of its line
        for line, row in zip(lines, rows):
            words = _words(row)
            if len(words) >= _FEWEST_WORDS and self._is_given(words):
                continue
            if paragraph and line.number > paragraph[-1][1] + 1:
                yield list(self._phrases(paragraph))
                paragraph = []
            paragraph += ((word, line.number) for word in words)
        yield list(self._phrases(paragraph))

    def _phrases(self, paragraph: list[tuple[str, int]]) -> Iterator[Phrase]:
        words, is_short = [word for word, _ in paragraph], len(paragraph) <= _SHORT
        length = len(words) if is_short else _PHRASE
        for start in range(len(words) - length + 1):
            phrase = words[start : start + length]
            text = " ".join(phrase)
            is_kept = is_short or zlib.crc32(text.encode()) % _ONE_IN == 0
            if is_kept and len(set(phrase)) >= _FEWEST_WORDS and not self._is_given(phrase):
                yield Phrase(text, paragraph[start][1], paragraph[start + length - 1][1])

    def _is_given(self, words: list[str]) -> bool:
        return self._given.issuperset(_runs(words))


def _without_markup(text: str) -> str:
    """With as many lines as before."""
    return _MARKUP.sub(lambda found: " " + "\n" * found[0].count("\n"), text)


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _runs(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(_FEWEST_WORDS)))
