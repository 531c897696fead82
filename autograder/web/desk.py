"""What the markers of one assignment share: the piles of answers, and who holds which."""

import itertools
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from statistics import fmean
from typing import Any, Literal

from msgspec.structs import replace

from autograder.course.written import read_guide, read_prompt
from autograder.data.written import BLANK
from autograder.gradebook.book import Entry
from autograder.gradebook.marks import Mark, MarkBook, RubricItem, StoredAnswer
from autograder.gradebook.store import Store
from autograder.reports.markup import from_line, from_markdown
from autograder.web.ordering import chain
from autograder.workflow.written import Marking

Json = dict[str, Any]
Move = Literal["stay", "unmarked", "next", "previous"]
_HOLD_SECONDS = 120  # after a page was last heard from. A hidden tab speaks once a minute
_COMMENTS = 200  # offered for reuse


class Conflict(Exception):
    """A change that would overwrite another marker's."""


@dataclass
class Paper:
    """One answer to mark, for everyone who gave it."""

    key: str
    answer: StoredAnswer
    entries: list[Entry] = field(default_factory=list)
    text: str = ""


class Pile:
    """One question's papers: similar ones together, then the lost, then the blank."""

    def __init__(self, marking: Marking, question: str) -> None:
        assignment = marking.assignment
        self.maximum = assignment.written_points[question]
        self.prompt = from_markdown(read_prompt(assignment, question))
        self.model = from_markdown(read_guide(assignment, question).model)
        papers: dict[str, Paper] = {}
        for entry, marked in marking.answers(question):
            assert marked.answer
            papers.setdefault(marked.key, Paper(marked.key, marked.answer)).entries.append(entry)
        by_state = defaultdict(list)
        for key in sorted(papers):  # by digest, so that the order says nothing of the names
            paper = papers[key]
            blocks = marking.store.blocks(paper.answer.digest)
            paper.text = " ".join(b.content[:2000] for b in blocks if b.kind != "image")
            by_state[paper.answer.state].append(paper)
        found = [by_state["found"][i] for i in chain([each.text for each in by_state["found"]])]
        self.papers = {each.key: each for each in (*found, *by_state["lost"], *by_state["blank"])}
        self.order = list(self.papers)
        self.scores: dict[str, Decimal | None] = {}  # by key, kept up by the desk


class Desk:
    """Call `refresh` before anything else, and let one thread use it at a time."""

    def __init__(self, marking: Marking) -> None:
        self.name = marking.assignment.name
        self.heading = {"course": marking.book.title, "title": marking.assignment.settings.title}
        self.piles: dict[str, Pile] = {}
        self._marks = MarkBook()
        # By marker and browser tab: the question, the key, and until when.
        self._holds: dict[tuple[str, str], tuple[str, str, float]] = {}
        self.lay_out(make_piles(marking))

    def lay_out(self, piles: dict[str, Pile]) -> None:
        self.piles = piles
        for question, pile in piles.items():
            self._rescore(question, pile.order)

    def refresh(self, store: Store) -> None:
        """Takes in what has been saved since, by this process or another."""
        marks = store.marks(self.name, self._marks.last_mark)
        items = store.rubric_items(self.name, self._marks.last_item)
        self._marks.update(marks, items)
        for question, pile in self.piles.items():
            is_edited = any(item.question == question for item in items)
            changed = [
                m.answer for m in marks if m.question == question and m.answer in pile.papers
            ]
            self._rescore(question, pile.order if is_edited else changed)

    @property
    def last_change(self) -> tuple[int, int]:
        return self._marks.last_mark, self._marks.last_item

    def _rescore(self, question: str, keys: list[str]) -> None:
        pile = self.piles[question]
        pile.scores |= {key: self._marks.points(question, key, pile.maximum) for key in keys}

    # Who gets which paper

    def take(self, marker: str, tab: str, question: str, key: str, move: Move) -> Paper | None:
        """The paper that the move leads to from `key`. It is theirs unless another holds it."""
        pile, held = self.piles[question], self._held(question, but=marker)
        if move != "stay":
            place = pile.order.index(key) if key in pile.papers else self._start(pile, held) - 1
            ring = [*pile.order[place + 1 :], *pile.order[: place + 1]]
            ring = [*reversed(ring[:-1]), *ring[-1:]] if move == "previous" else ring
            free = (each for each in ring if each not in held)
            key = next((k for k in free if move != "unmarked" or pile.scores[k] is None), "")
        self._holds.pop((marker, tab), None)
        if key in pile.papers and key not in held:
            self._holds[marker, tab] = question, key, time.monotonic() + _HOLD_SECONDS
        return pile.papers.get(key)

    def _held(self, question: str, but: str) -> dict[str, str]:
        """Who holds each key."""
        now = time.monotonic()
        return {
            key: marker
            for (marker, _), (of, key, until) in self._holds.items()
            if of == question and until > now and marker != but
        }

    def _start(self, pile: Pile, held: dict[str, str]) -> int:
        """A newcomer starts far from the others, so that each gets runs of similar answers."""

        def is_free(place: int) -> bool:
            return pile.scores[pile.order[place]] is None and pile.order[place] not in held

        groups = itertools.groupby(range(len(pile.order)), is_free)
        longest = max((list(run) for free, run in groups if free), key=len, default=[0])
        return longest[len(longest) // 2] if held else 0

    # Changes

    def save_mark(self, store: Store, mark: Mark, seen: int) -> None:
        """`seen` is the number of the mark that it replaces. Sending one twice does no harm."""
        with store.transaction():
            self.refresh(store)
            old = self._marks.marks[mark.question].get(mark.answer)
            if old and replace(mark, made_at=old.made_at, number=old.number) == old:
                return
            if holder := self._held(mark.question, but=mark.marker).get(mark.answer):
                raise Conflict(f"{holder} has this answer open, so your change was not saved.")
            if old and old.number != seen:
                raise Conflict(f"{old.marker} has changed this mark, so yours was not saved.")
            store.add_marks([mark])
        self.refresh(store)

    def save_item(self, store: Store, item: RubricItem, seen: int) -> int:
        """One numbered 0 is new. Returns its number."""
        with store.transaction():
            self.refresh(store)
            items = self._marks.items[item.question]
            if not item.item:
                twins = (
                    each.item
                    for each in self._marks.rubric(item.question)
                    if (each.points, each.text) == (item.points, item.text)
                )
                item = replace(item, item=next(twins, max(items, default=0) + 1))
            old = items.get(item.item)
            if old and replace(old, marker=item.marker, made_at=item.made_at, number=0) == item:
                return item.item
            if old and old.number != seen:
                raise Conflict(f"{old.marker} has changed this item, so your edit was not saved.")
            store.add_rubric_items([item])
        self.refresh(store)
        return item.item

    # What the page shows

    def status(self, marker: str, question: str, key: str) -> Json:
        """All that another marker can change."""
        pile, held = self.piles[question], self._held(question, but=marker)
        marks = [mark for each, mark in self._marks.marks[question].items() if each in pile.papers]
        uses = Counter[int]()
        for mark in marks:
            for item in mark.items:
                uses[item] += len(pile.papers[mark.answer].entries)
        comments = Counter(mark.comment for mark in reversed(marks) if mark.comment)
        return {
            "mark": self._marks.marks[question].get(key),
            "holder": held.get(key, ""),
            "others": sorted(set(held.values())),
            "items": [
                {"saved": item, "html": from_line(item.text), "uses": uses[item.item]}
                for item in self._marks.items[question].values()
            ],
            "comments": [text for text, _ in comments.most_common(_COMMENTS)],
            "progress": {name: _progress(each) for name, each in self.piles.items()},
        }

    def listing(self, question: str, names: bool) -> list[Json]:
        pile, marks = self.piles[question], self._marks.marks[question]
        return [
            {
                "key": key,
                "text": " ".join(paper.text[:300].split()) or f"({paper.answer.state})",
                "students": students_of(paper, names),
                "points": pile.scores[key],
                "marker": marks[key].marker if key in marks else "",
            }
            for key, paper in pile.papers.items()
        ]

    def means(self) -> dict[str, dict[str, tuple[int, float]]]:
        """By question and marker: how many answers they marked, and the mean. Blanks aside."""
        means = {}
        for question, pile in self.piles.items():
            given = defaultdict(list)
            for key, mark in self._marks.marks[question].items():
                if (score := pile.scores.get(key)) is not None and not key.startswith(BLANK):
                    given[mark.marker].append(score)
            means[question] = {name: (len(each), fmean(each)) for name, each in given.items()}
        return means


def make_piles(marking: Marking) -> dict[str, Pile]:
    return {question: Pile(marking, question) for question in marking.assignment.settings.written}


def students_of(paper: Paper, names: bool) -> list[str]:
    return [str(entry.student) if names else "" for entry in paper.entries]


def _progress(pile: Pile) -> tuple[int, int]:
    """Papers marked, and all of them."""
    return sum(score is not None for score in pile.scores.values()), len(pile.order)
