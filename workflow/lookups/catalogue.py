"""All items of a version, and finding the one that a person means."""

from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, NamedTuple, SupportsInt

import numpy as np
import pyarrow.compute as pc

from mr.columns import Array, Texts, text_scalar, texts_of, to_numpy
from mr.errors import MissingInputError, UsageError
from mr.store import StorePath
from workflow.lookups.folding import folded
from workflow.lookups.rows import all_rows, texts, whole

_SUGGESTIONS, _CHOICES, _SHORT_LIST, _MOST_TRIGRAMS, _LEAST_LIKENESS = 5, 20, 200, 16, 0.6


class Item(NamedTuple):
    id: str
    name: str
    users: int
    place: int  # in the order of ids

    def __str__(self) -> str:
        return self.id if self.name == self.id else f"{self.name} (id {self.id})"

    def facts(self) -> dict[str, Any]:
        return {"id": self.id, "name": self.name, "users": self.users}


class UnknownItemError(MissingInputError):
    def __init__(self, query: str, noun: str, suggestions: list[Item]) -> None:
        advice = f" Did you mean:{_listed(suggestions)}" if suggestions else ""
        super().__init__(f"There is no {noun} {query!r}.{advice}")
        self.suggestions = suggestions


class AmbiguousNameError(UsageError):
    def __init__(self, query: str, noun: str, choices: list[Item]) -> None:
        self.choices = choices[:_CHOICES]
        super().__init__(
            f"{query!r} names {len(choices):,} {noun}s. Give one's id:{_listed(self.choices)}"
        )


def _listed(items: list[Item]) -> str:
    return "".join(f"\n  {item.name!r}, id {item.id!r}, users: {item.users:,}" for item in items)


class Catalogue:
    def __init__(self, path: StorePath, noun: str = "item") -> None:
        table, self.noun = all_rows(path), noun
        self.ids, self.names = texts(table["item"]), texts(table["name"])
        self.users = to_numpy(whole(table["users"]))
        self._table = table

    @cached_property
    def list_sizes(self) -> Array:
        return to_numpy(whole(self._table["list_size"]))

    def __getitem__(self, place: SupportsInt) -> Item:
        place = int(place)
        names = self.ids[place].as_py(), self.names[place].as_py()
        return Item(*names, int(self.users[place]), place)

    def places(self, ids: Texts) -> Array:
        """-1 for an id that is not there."""
        found = pc.index_in(ids, value_set=self.ids)
        return np.where(to_numpy(found.is_valid()), to_numpy(found), -1)

    def find(self, query: str) -> Item:
        """An id comes first, then a name as it is spelt, then one without case and accents."""
        matches = self._equal(self.ids, query) or self._equal(self.names, query)
        matches = matches or self.named(query)
        if len(matches) > 1:
            raise AmbiguousNameError(query, self.noun, matches)
        if not matches:
            raise UnknownItemError(query, self.noun, self._near(query))
        return matches[0]

    def named(self, query: str) -> list[Item]:
        return self._equal(self._folded, _fold(query))

    @cached_property
    def _folded(self) -> Texts:
        return folded(self.names)

    def _equal(self, column: Texts, text: str) -> list[Item]:
        places = np.flatnonzero(to_numpy(pc.equal(column, text_scalar(text))))
        return sorted((self[place] for place in places), key=lambda item: -item.users)

    def _near(self, query: str) -> list[Item]:
        """Names that hold the query, by popularity; then those that are spelt most like it."""
        if not (query := _fold(query)):
            return []
        trigrams = [query[at : at + 3] for at in range(len(query) - 2)][:_MOST_TRIGRAMS]
        shared = np.zeros(len(self.ids), np.int8)
        for part in {query, query[:2], *trigrams}:
            shared += to_numpy(pc.match_substring(self._folded, part))
        holders = np.flatnonzero(shared)
        likeness = {}
        for place in holders[np.lexsort((-self.users[holders], -shared[holders]))][:_SHORT_LIST]:
            name = self._folded[place].as_py()
            likeness[place] = 1 if query in name else _likeness(query, name)
        near = [place for place in likeness if likeness[place] >= _LEAST_LIKENESS]
        near.sort(key=lambda place: (-likeness[place], -self.users[place]))
        return [self[place] for place in near[:_SUGGESTIONS]]


def _fold(query: str) -> str:
    return str(folded(texts_of([query]))[0].as_py())


def _likeness(query: str, name: str) -> float:
    """Against the whole name, or else its start: a title often ends in a year."""
    parts = {name[:200]: 1.0, name[: len(query)]: 0.85}
    return max(SequenceMatcher(None, query[:200], part).ratio() * w for part, w in parts.items())
