"""One run of `similar`: compare an assignment's stored work, and tell the staff."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from autograder.data.errors import UserError
from autograder.gradebook.book import Book, count
from autograder.gradebook.changes import scores_of
from autograder.gradebook.store import Store
from autograder.reports.mentions import Compared, Mention, page_name, save_comparison
from autograder.reports.pages import write_pages
from autograder.reports.similar import MOST_PAIRS, sheet_path, write_pairs
from autograder.similarity import parties
from autograder.similarity.fingerprints import MAX_CHARACTERS
from autograder.similarity.folders import write_folders
from autograder.similarity.pairs import Pair, Party, find_pairs
from autograder.workflow.term import course_of, open_book

_PRINTED = 15  # pairs


def compare_class(
    assignment: str, out: Path, course: Path | None, earlier: Sequence[Path] = ()
) -> list[str]:
    """Writes the sheet and the page, and returns the lines to print."""
    if out.resolve() in map(Path.resolve, earlier):
        raise UserError(f"{out} is this term's results folder. Give --earlier another term's.")
    with open_book(out, course, publishing=True) as (book, store):
        (name,) = book.assignments(assignment)
        found = course_of(store, course)[0].assignment(name)
        profiler, notices = parties.profiler_for(found), list[str]()
        everyone = [
            *parties.this_term(store, book, name, profiler),
            *parties.solutions(found, profiler),
        ]
        for path in earlier:
            everyone += parties.earlier_term(path, name, profiler, notices)
        notices += (
            f"Only the first {MAX_CHARACTERS:,} characters were compared for {party.label}."
            for party in everyone
            if party.profile.is_cut_short
        )
        pairs = find_pairs(everyone)
        compared = _compared(everyone, pairs)
        notices += write_pairs(store, book, name, pairs, compared, notices)
        notices += _tell_report(store, book, name, everyone, pairs)
    listed = [f"  {pair.label}{' (strong)' * pair.is_strong}" for pair in pairs[:_PRINTED]]
    more = [f"  ... and {len(pairs) - _PRINTED} more"] if len(pairs) > _PRINTED else []
    places = f"Wrote {out / page_name(name)} and {sheet_path(out, name)}"
    return [f"{name}: {compared}", *listed, *more, *notices, "", places]


def export_folders(assignment: str, out: Path, course: Path | None, folder: Path) -> list[str]:
    with open_book(out, course) as (book, store):
        (name,) = book.assignments(assignment)
        written = write_folders(folder, store, book, course_of(store, course)[0].assignment(name))
    return [
        f"Wrote {count(written, 'submission')} to {folder / 'submissions'}, "
        f"and what the class was given to {folder / 'given'}"
    ]


def _compared(everyone: list[Party], pairs: list[Pair]) -> str:
    roles = Counter(party.role for party in everyone)
    earlier = f", with {roles['earlier']} from earlier terms" if roles["earlier"] else ""
    return (
        f"Compared {count(roles['student'], 'submission')} with each other{earlier} and with "
        f"{count(roles['solution'], 'staff solution')}. {count(len(pairs), 'pair')} to look at."
    )


def _tell_report(
    store: Store, book: Book, name: str, everyone: list[Party], pairs: list[Pair]
) -> list[str]:
    mentions = [
        Mention(number, pair.label, [side.work for side in (pair.one, pair.other) if side.work])
        for number, pair in enumerate(pairs[:MOST_PAIRS], 1)
        if pair.is_strong
    ]
    save_comparison(store.folder, name, Compared({party.work for party in everyone}, mentions))
    if scores_of(book) != store.published():  # only `grade` and `export` may move a score
        return [f"The report will mention strong pairs after `autograder grade {name}`."]
    write_pages(store.folder, book, name)
    return []
