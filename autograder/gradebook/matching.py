"""Matches people from one source to those of another, such as authors to a roster."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from autograder.lms.records import Person

# An institution may use one code as student number and login, or an address as the login.
_INSTITUTIONS = {"sid", "username", "email"}
# What may lie behind an "id" of unknown kind, such as a file's name or your own sheet's column.
_BEHIND_UNKNOWN = _INSTITUTIONS | {"canvas", "github", "brightspace"}
_WORDS_IN_A_NAME = 20  # more is prose, in the wrong column
_GROUP_NAME = re.compile(r"team|group|\d$", re.IGNORECASE)


class Lookup(NamedTuple):
    candidates: list[int]  # places in the index
    certain: bool
    kind: str = ""  # of the id that they share; empty if they are only alike in name


class PeopleIndex:
    def __init__(self, people: Sequence[Person]) -> None:
        self.people = people
        self._by_id: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for place, person in enumerate(people):
            for kind, value in person.ids.items():
                self._by_id[value.casefold()].append((place, kind))

    def match(self, others: Sequence[Person], *, learned: Collection[str] = ()) -> list[Lookup]:
        """A lookup for each of `others`, who are different people.

        A shared id makes it certain. A similar name does so only if it fits one person, nobody
        else matches that person, and their ids don't conflict. The index has the `learned` kinds
        of id for only some of its people.
        """
        exact = [self.by_id(other) for other in others]
        taken = {place for found in exact for place in found.candidates}
        # If a kind of id has matched some people, an unmatched id of that kind is an outsider's.
        proven = {found.kind for found in exact} - {"id", "email", *learned}
        alike = [
            [] if found.candidates or proven & other.ids.keys() else self.by_name(other)
            for other, found in zip(others, exact)
        ]
        claims = Counter(place for places in alike for place in places)
        return [
            found
            if found.candidates
            else Lookup(places, len(places) == 1 == claims[places[0]] and places[0] not in taken)
            for found, places in zip(exact, alike)
        ]

    def find(self, text: str) -> Lookup:
        """Whoever has this as an id, an address or a name."""
        return self.match([Person(text, ids={"id": text})])[0]

    def by_id(self, other: Person) -> Lookup:
        """Those who share an id with `other`. An id of the same kind outranks any other."""
        same: dict[int, str] = {}
        related: dict[int, str] = {}
        for kind, value in other.ids.items():
            for place, listed_kind in self._by_id.get(value.casefold(), ()):
                if kind == listed_kind:
                    same.setdefault(place, kind)
                elif self._may_be_one_id(self.people[place], listed_kind, other, kind):
                    related.setdefault(place, kind)
        # Two ids of unknown kind are no surer than one of them and another.
        found = same if set(same.values()) - {"id"} or not other.name else same | related
        found = found or related
        if len(found) != 1:
            return Lookup(sorted(found), False, next(iter(found.values()), ""))
        ((place, kind),) = found.items()
        return Lookup([place], not _clash(self.people[place], other, kind), kind)

    def by_name(self, other: Person) -> list[int]:
        names, logins = self._by_spelling
        keys = _likenesses(other)
        places = {place for key in keys for place in logins.get(key, ())}
        keys |= _spellings(other.ids.get("github", ""))  # it may spell a name, but is no login
        places |= {place for key in keys for place in names.get(key, ())}
        return sorted(place for place in places if not ids_differ(self.people[place], other))

    @cached_property
    def _by_spelling(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        """Places by the spellings of names, and by those of ids."""
        names, logins = defaultdict(list), defaultdict(list)
        for place, person in enumerate(self.people):
            for key in _spellings(person.name):
                names[key].append(place)
            for key in _likenesses(person) - _spellings(person.name):
                logins[key].append(place)
        return names, logins

    def _may_be_one_id(self, listed: Person, listed_kind: str, other: Person, kind: str) -> bool:
        """Whether two equal values of different kinds mean one person, or are equal by chance."""
        if (kind != "id" and kind in listed.ids) or (
            listed_kind != "id" and listed_kind in other.ids
        ):
            return False
        kinds = {kind, listed_kind}
        if kinds <= _INSTITUTIONS | {"id"}:
            return True
        if "id" not in kinds or not kinds & _BEHIND_UNKNOWN:
            return False
        if names_agree(listed.name, other.name) or "github" in kinds:
            return True
        # An LMS's own number can equal anyone's student number, so the names must allow it.
        is_others_name = any(key in self._by_spelling[0] for key in _spellings(other.name))
        is_group = _GROUP_NAME.search(other.name)
        conflict = is_others_name or (names_conflict(listed.name, other.name) and not is_group)
        return "canvas" in kinds and not conflict


def names_agree(one: str, other: str) -> bool:
    """Whether they are one name, or one adds to the other, as a middle name or a team's does."""
    if _spellings(one) & _spellings(other):
        return True
    shorter, longer = sorted([set(_words(one)), set(_words(other))], key=len)
    return len(shorter) > 1 and shorter <= longer


def names_conflict(one: str, other: str) -> bool:
    """Whether they have no word in common, as they would after a marriage or with a nickname."""
    these, those = _words(one), _words(other)
    if not these or not those or names_agree(one, other):
        return False
    pairs = (these, "".join(those)), (those, "".join(these))
    return not any(word in joined for words, joined in pairs for word in words if len(word) > 1)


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


def ids_differ(one: Person, other: Person) -> bool:
    return any(
        one.ids[kind].lstrip("0").casefold() != other.ids[kind].lstrip("0").casefold()
        for kind in one.ids.keys() & other.ids.keys() - {"id"}
    )


def _clash(one: Person, other: Person, kind: str) -> bool:
    """Whether their shared id is mistyped or handed on, since another id and the names differ."""
    if not ids_differ(one, other):
        return False
    if kind == "email" and one.name and other.name:  # brothers and sisters may share one
        return not names_agree(one.name, other.name)
    return names_conflict(one.name, other.name)


@cache
def _spellings(name: str) -> frozenset[str]:
    """ "Ada Quill", "Quill, Ada" and Canvas's "quillada" have one in common."""
    words = _words(name)
    if any(character.isdigit() for character in name):  # 1-12 is not 11-2
        return frozenset({"".join(words) if len(re.findall(r"\d+", name)) == 1 else name})
    starts = range(min(len(words), _WORDS_IN_A_NAME))
    return frozenset("".join(words[start:] + words[:start]) for start in starts)


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters))
