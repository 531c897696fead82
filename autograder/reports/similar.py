"""Similar pairs, for staff alone: their sheet and their page."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from autograder.gradebook.book import Book, count
from autograder.gradebook.store import Store
from autograder.reports.files import remove_keeping_edits, write_atomically, write_keeping_edits
from autograder.reports.mentions import page_name
from autograder.reports.rendering import render
from autograder.reports.tables import as_text, to_csv
from autograder.similarity.pairs import Clue, Pair, Party

MOST_PAIRS = 100  # on the page
_MOST_CLUES = 12  # of each pair
_MOST_LINES, _WIDTH = 80, 2000  # of each excerpt. A paragraph of Markdown is one line
_MOST_QUOTED = 5  # names or strings of each clue


class Excerpt(NamedTuple):
    place: str
    lines: list[tuple[int, str, bool]]  # each with its number, and whether it is in common


def write_pairs(
    store: Store, book: Book, name: str, pairs: list[Pair], compared: str, notices: list[str]
) -> list[str]:
    """Returns a notice if an edited sheet had to be moved out of the way."""
    page = render(
        "similar",
        title=book.outlines[name].title,
        compared=compared,
        notices=notices,
        pairs=pairs[:MOST_PAIRS],
        unshown=pairs[MOST_PAIRS:],
        most_clues=_MOST_CLUES,
        describe=_describe,
        wording=_wording,
        excerpts=_excerpts,
    )
    write_atomically(store.folder / page_name(name), page)
    rows = [
        [student, other, f"{'Strong' if pair.is_strong else 'Moderate'}. {_summary(pair)}"]
        for pair in pairs
        for student in pair.one.students
        for other in pair.other.students or [pair.other.label]
    ]
    sheet = to_csv(as_text([["student", "other", "evidence"], *rows]))
    return write_keeping_edits(store, sheet_path(store.folder, name), sheet)


def remove_pairs(store: Store, name: str) -> list[str]:
    (store.folder / page_name(name)).unlink(missing_ok=True)
    return remove_keeping_edits(store, sheet_path(store.folder, name))


def sheet_path(out: Path, name: str) -> Path:
    return out / f"{name}-similar.csv"


def _describe(clue: Clue) -> str:
    number, first = len(clue.fingerprints), clue.fingerprints[0].text
    match clue.kind:
        case "code":
            where = f"of {clue.function}" if clue.function else "outside functions"
            what = f"{count(number, 'statement')} {where}"
        case "prose":
            what = f'The words "{first}"' + _and_more(number, "phrase")
        case "cell id":
            what = f"The cell id {first}{_and_more(number, 'id')}"
        case "wrong outputs":
            questions = (each.text.rpartition(" ")[0] for each in clue.fingerprints)
            what = f"Equal wrong outputs in {', '.join(questions)}"
    others = count(clue.others, "other") if clue.others else "nobody else"
    return f"{what}, shared with {others}"


def _and_more(number: int, noun: str) -> str:
    return f" and {count(number - 1, f'more {noun}')}" if number > 1 else ""


def _wording(clue: Clue) -> list[str]:
    """The unusual names and strings that both chose."""
    names = [each.text for each in clue.details if each.kind == "name"]
    strings = [f'"{each.text[:40]}"' for each in clue.details if each.kind == "string"]
    return names[:_MOST_QUOTED] + strings[:_MOST_QUOTED]


def _summary(pair: Pair) -> str:
    more = f" And {len(pair.clues) - _MOST_CLUES} more." if len(pair.clues) > _MOST_CLUES else ""
    return " ".join(f"{_describe(clue)}." for clue in pair.clues[:_MOST_CLUES]) + more


def _excerpts(party: Party, clue: Clue) -> Iterator[Excerpt]:
    """The party's lines that hold the clue, with those near them. Wrong outputs have none."""
    common: dict[int, set[int]] = {}
    for fingerprint in clue.fingerprints[:1] if clue.kind == "cell id" else clue.fingerprints:
        if region := party.profile.places[fingerprint]:
            common.setdefault(region.source, set()).update(range(region.first, region.last + 1))
    for index, numbers in sorted(common.items()):
        source, around = party.profile.sources[index], 2 if clue.kind == "code" else 0
        near = {number + step for number in numbers for step in range(-around, around + 1)}
        lines = [
            (number, line[:_WIDTH], number in numbers and clue.kind != "cell id")
            for number, line in enumerate(source.text.split("\n"), 1)
            if number in near and line.strip()
        ]
        cell = f", cell {source.cell}" if source.cell else ""
        yield Excerpt(source.file + cell, lines[:_MOST_LINES])
