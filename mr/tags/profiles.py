"""Profiles, which are the tag counts of users or of items, and their weights under a measure."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mr.arrays import ArrayFile
from mr.columns import Array, offsets_of
from mr.records import Manifest, Part, Piece
from mr.tags.measures import WEIGHTINGS, Bm25, Scaling


class Profiles(NamedTuple):
    """One partition. No profile is empty, and each has its tags in order."""

    owners: Array  # item numbers, or places among the partition's users
    offsets: Array
    tags: Array
    counts: Array

    def sizes(self) -> Array:
        return np.diff(offsets_of(self.counts)[self.offsets])


class Weighted(NamedTuple):
    owners: Array
    offsets: Array
    tags: Array
    weights: Array
    divisors: Array  # one for each profile

    def only(self, chosen: Array) -> "Weighted":
        lengths = np.diff(self.offsets)
        entries = np.repeat(chosen, lengths)
        return Weighted(
            self.owners[chosen],
            offsets_of(lengths[chosen]),
            self.tags[entries],
            self.weights[entries],
            self.divisors[chosen],
        )


class Totals(NamedTuple):
    profiles: int  # M or N
    assignments: int
    spread: Array  # for each tag, the profiles that have it


def totals_of(partition: Profiles, tag_count: int) -> Totals:
    spread = np.bincount(partition.tags, minlength=tag_count)
    return Totals(len(partition.owners), int(partition.counts.sum()), spread)


def stored_totals(read: Callable[[Piece], ArrayFile], part: Part) -> Totals:
    return Totals(**part.facts, spread=read(part.pieces["totals"]).array("spread"))


def added_up(totals: Iterable[Totals]) -> Totals:
    return functools.reduce(lambda a, b: Totals(a[0] + b[0], a[1] + b[1], a[2] + b[2]), totals)


def profile_of_entry(offsets: Array) -> Array:
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.uint32), np.diff(offsets))


def norms_of(offsets: Array, weights: Array) -> Array:
    """Added in the order of tags, so the same wherever a profile lies in its partition."""
    return np.sqrt(np.bincount(profile_of_entry(offsets), weights * weights))


@dataclass
class Side:
    """The stored profiles of all users, or of all items.

    Sizes and norms come from their own steps. Where those have not run, they are computed here.
    """

    read: Callable[[Piece], ArrayFile]
    counts: Manifest
    sizes: Manifest | None = None
    norms: Manifest | None = None

    def __len__(self) -> int:
        return len(self.counts.of_kind("profiles"))

    @property
    def tag_count(self) -> int:
        return int(self.counts.of_kind("profiles")[0].facts["tags"])

    def total(self, fact: str) -> int:
        return sum(part.facts[fact] for part in self.counts.of_kind("profiles"))

    def file(self, partition: int) -> ArrayFile:
        return self.read(self.counts.pieces_named("profiles")[partition])

    def profiles(self, partition: int) -> Profiles:
        return Profiles(*map(self.file(partition).array, Profiles._fields))

    @functools.cached_property
    def totals(self) -> Totals:
        if self.sizes is None:
            return added_up(totals_of(self.profiles(at), self.tag_count) for at in range(len(self)))
        return stored_totals(self.read, self.sizes.part("totals"))

    def weighted(self, partition: int, scaling: Scaling, shape: Bm25) -> Weighted:
        profiles = self.profiles(partition)
        sizes, norms = (
            self._stored(self.sizes if scaling.weighting == "bm25" else None, "sizes", partition),
            self._stored(self.norms, "norms", partition),
        )
        return self.weigh(profiles, scaling, shape, sizes, norms)

    def weigh(
        self,
        profiles: Profiles,
        scaling: Scaling,
        shape: Bm25,
        sizes: Array | None = None,
        norms: Array | None = None,
    ) -> Weighted:
        terms = _Terms(self, profiles, sizes)
        weights = WEIGHTINGS[scaling.weighting](terms, shape).astype(np.float64, copy=False)
        if scaling.divisor == "norm":
            divisors = norms_of(profiles.offsets, weights) if norms is None else norms
        else:
            largest = max(part.facts["largest"] for part in self.counts.of_kind("profiles"))
            divisor = largest if scaling.divisor == "largest" else 1
            divisors = np.full(len(profiles.owners), float(divisor))
        return Weighted(profiles.owners, profiles.offsets, profiles.tags, weights, divisors)

    def _stored(self, step: Manifest | None, name: str, partition: int) -> Array | None:
        return self.read(step.pieces_named(name)[partition]).array(name) if step else None


@dataclass
class _Terms:
    """Each is computed only if a weighting asks for it."""

    side: Side
    profiles: Profiles
    sizes: Array | None

    @functools.cached_property
    def tf(self) -> Array:
        return self.profiles.counts.astype(np.float64)

    @property
    def idf(self) -> Array:
        totals = self.side.totals
        by_tag: Array = np.log(totals.profiles / np.maximum(totals.spread, 1))
        return by_tag.take(self.profiles.tags)

    @property
    def relative_size(self) -> Array:
        totals = self.side.totals
        sizes = self.profiles.sizes() if self.sizes is None else self.sizes
        mean = totals.assignments / totals.profiles
        return np.repeat(sizes / mean, np.diff(self.profiles.offsets))
