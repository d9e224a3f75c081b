"""The postings that a version keeps (see mr.related.postings), read without a job's imports."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from mr.arrays import ArrayFile
from mr.columns import Array, Texts, text_scalar, to_numpy
from mr.records import Part
from tasks.published import Published


class KeptPostings:
    def __init__(self, published: Published, step: str) -> None:
        self._published, self._manifest = published, published.version.kept[step]
        self._parts, self.counters = self._manifest.of_kind("postings"), self._manifest.counters()

    @cached_property
    def places(self) -> Array:
        """By item number, its place in the catalogue."""
        return self._open(self._published.parts("items")[0], "items").array("rank")

    def tally(self, name: str) -> Array:
        return self._open(self._manifest.part("tally"), "tally").array(name)

    def distinct_values(self) -> set[float] | None:
        """None if there are many."""
        levels = [part.facts["levels"] for part in self._parts]
        return None if None in levels else set().union(*levels)

    def partitions(self) -> Iterator[tuple[Array, Array, Array, list[float] | None]]:
        """Offsets, item numbers, values, and what those values mean if they are codes."""
        for part in self._parts:
            read = self._open(part, "postings").array
            yield read("offsets"), read("items"), read("values"), part.facts["levels"]

    def sizes(self) -> Iterator[Array]:
        """How many items each user has."""
        return (np.diff(self._open(part, "postings").array("offsets")) for part in self._parts)

    def users(self) -> Iterator[Texts]:
        return (self._open(part, "users").texts("ids") for part in self._parts)

    def of_user(self, user: str) -> Array | None:
        """The catalogue places of a user's items, or None for a stranger."""
        for part, ids in zip(self._parts, self.users(), strict=True):
            for at in np.flatnonzero(to_numpy(pc.equal(ids, text_scalar(user)))).tolist():
                file = self._open(part, "postings")
                numbers = file.array("items", *file.array("offsets", at, at + 2).tolist())
                return self.places[numbers]
        return None

    def _open(self, part: Part, name: str) -> ArrayFile:
        return ArrayFile(self._published.piece(part.pieces[name]))
