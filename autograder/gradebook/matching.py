"""Matches people from one source to those of another, such as authors to a roster."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from autograder.lms.records import Person

# Numbers that mean nothing outside their own system, so that an equal one elsewhere is chance.
_INTERNAL = {"moodle", "brightspace"}


class Match(NamedTuple):
    candidates: list[int]  # places in the index
    certain: bool


class PeopleIndex:
    def __init__(self, people: Sequence[Person]) -> None:
        self.people = people
        self._by_id: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._by_likeness: dict[str, set[int]] = defaultdict(set)
        for place, person in enumerate(people):
            for kind, value in person.ids.items():
                self._by_id[value.casefold()].append((place, kind))
            for key in _likenesses(person):
                self._by_likeness[key].add(place)

    def match(self, others: Sequence[Person]) -> list[Match]:
        """A match for each of `others`, who are different people.

        A shared id makes it certain. A similar name does so only if it fits one person, nobody
        else matches that person, and their ids don't conflict.
        """
        exact = [self._with_ids(other) for other in others]
        taken = {place for found in exact for place in found}
        # If a kind of id has matched some people, an unmatched id of that kind is an outsider's.
        proven = {kind for found in exact for kind in found.values()} - {"id", "email"}
        alike = [
            [] if found or proven & other.ids.keys() else self._like(other)
            for other, found in zip(others, exact)
        ]
        claims = Counter(place for places in alike for place in places)
        return [
            Match(sorted(found), len(found) == 1 and not _clash(self.people[min(found)], other))
            if found
            else Match(places, len(places) == 1 == claims[places[0]] and places[0] not in taken)
            for other, found, places in zip(others, exact, alike)
        ]

    def find(self, text: str) -> Match:
        """Whoever has this as an id, an address or a name."""
        return self.match([Person(text, ids={"id": text})])[0]

    def _with_ids(self, other: Person) -> dict[int, str]:
        """Those who share an id with `other`, and the kind of id that it is to `other`."""
        found = {}
        for kind, value in other.ids.items():
            for place, listed_kind in self._by_id.get(value.casefold(), ()):
                listed = self.people[place]
                if kind == listed_kind or (
                    (kind == "id" or kind not in listed.ids)
                    and (listed_kind == "id" or listed_kind not in other.ids)
                    and not ({kind, listed_kind} & _INTERNAL and _names_differ(listed, other))
                ):
                    found[place] = kind
        return found

    def _like(self, other: Person) -> list[int]:
        places = set().union(*(self._by_likeness.get(key, ()) for key in _likenesses(other)))
        return sorted(place for place in places if not _ids_differ(self.people[place], other))


def _likenesses(person: Person) -> set[str]:
    """Spellings that are probably this person: the name, and ids as a spreadsheet or a file
    name leaves them."""
    keys = set(_spellings(person.name))
    for kind, value in person.ids.items():
        if kind == "email":
            keys.add("".join(_words(value.partition("@")[0])))
        elif kind == "id":
            keys.update(_spellings(value.lstrip("0")))
        elif kind in ("sid", "username"):
            keys.add("".join(_words(value.lstrip("0"))))
    return keys - {""}


def _ids_differ(one: Person, other: Person) -> bool:
    return any(
        one.ids[kind].lstrip("0").casefold() != other.ids[kind].lstrip("0").casefold()
        for kind in one.ids.keys() & other.ids.keys() - {"id"}
    )


def _clash(one: Person, other: Person) -> bool:
    """Whether a shared id is probably mistyped, since the names and another id differ."""
    words = set(_words(one.name)), set(_words(other.name))
    return _ids_differ(one, other) and all(words) and words[0].isdisjoint(words[1])


def _names_differ(one: Person, other: Person) -> bool:
    return not _spellings(one.name) & _spellings(other.name)


@cache
def _spellings(name: str) -> frozenset[str]:
    """ "Ada Quill", "Quill, Ada" and Canvas's "quillada" have one in common."""
    words = _words(name)
    if any(character.isdigit() for character in name):  # 1-12 is not 11-2
        return frozenset({"".join(words) if len(re.findall(r"\d+", name)) == 1 else name})
    return frozenset("".join(words[start:] + words[:start]) for start in range(len(words)))


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters))
