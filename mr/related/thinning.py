"""Postings with some entries left out: those past a user's cap, or those held out for a test."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mr.columns import Array, Texts, offsets_of
from mr.errors import UsageError
from mr.job import BlockJob
from mr.kernels.grouping import gather
from mr.kernels.spans import hash_texts
from mr.records import Manifest, Part, Piece
from mr.related.postings import Postings, PostingsJob, Tally, read_items, read_postings
from mr.tables.times import NO_TIME

HELD_OUT_SHARE = 0.2
_SAMPLED_TIMES = 1 << 20


class Entries(NamedTuple):
    postings: Postings
    user_ids: Texts
    times: Array | None
    lots: Array  # in [0, 1), from the two ids and the purpose alone


class _EntriesJob(BlockJob):
    items: Manifest
    postings: Manifest

    def splits(self) -> list[list[int]]:
        return self.shared_out(range(len(self.postings.of_kind("postings"))))

    @cached_property
    def _item_hashes(self) -> Array:
        items = read_items(self, self.items)
        return gather(hash_texts(items.texts("ids")), items.array("rank"))

    def entries(self, part: Part, purpose: int) -> Entries:
        postings, file = read_postings(self, part), self.read(part.pieces["postings"])
        user_ids = self.read(part.pieces["users"]).texts("ids")
        salt = _mixed(np.array([purpose % 2**64], np.uint64))
        of_users = np.repeat(_mixed(hash_texts(user_ids) + salt), np.diff(postings.offsets))
        bits = _mixed(of_users + gather(self._item_hashes, postings.items)) >> np.uint64(11)
        times = file.array("times") if "times" in file else None
        return Entries(postings, user_ids, times, bits / 2.0**53)


class _ThinningJob(_EntriesJob, PostingsJob):
    """map     partitions of postings -> the same, with fewer entries"""

    seed: int = 0

    def kept(self, entries: Entries) -> Array:
        raise NotImplementedError

    def store_rest(self, postings: Postings, kept: Array) -> dict[str, Piece]:
        return {}

    def map_split(self, split: list[int]) -> Iterator[Part | tuple[str, Piece]]:
        parts = self.postings.of_kind("postings")
        tally = Tally(self.items.part("items").facts["count"])

        def thin(number: int) -> Part:
            entries = self.entries(parts[number], self.seed)
            kept = self.kept(entries)
            postings = _only(entries.postings, kept)
            tally.add(postings)
            more = {} if entries.times is None else {"times": entries.times[kept]}
            part = self.store_postings(parts[number].key, postings, entries.user_ids, more)
            self.advance(1 / len(parts))
            return replace(part, pieces=part.pieces | self.store_rest(entries.postings, kept))

        yield from self.in_threads(thin, split)
        yield self.store_tally(tally)


class CapUsersJob(_ThinningJob):
    """A user keeps the `most` items with the lowest lots."""

    most: int
    seed = -1  # no hold-out draws these lots

    def kept(self, entries: Entries) -> Array:
        offsets = entries.postings.offsets
        sizes = np.diff(offsets).astype(np.int64)
        heavy = np.flatnonzero(np.repeat(sizes > self.most, sizes))
        owners = np.searchsorted(offsets, heavy, side="right") - 1
        drawn = heavy[np.lexsort((entries.lots[heavy], owners))]
        kept = np.ones(len(entries.lots), bool)
        kept[drawn] = heavy - offsets[owners] < self.most
        return kept


class HoldOutJob(_ThinningJob):
    """A fifth of the entries go to "held" pieces: by lot, or those after the `cutoff`."""

    cutoff: Manifest | None = None

    def kept(self, entries: Entries) -> Array:
        if self.cutoff is None or entries.times is None:
            return entries.lots >= HELD_OUT_SHARE
        return entries.times <= float(self.cutoff.part("cutoff").facts["time"])

    def store_rest(self, postings: Postings, kept: Array) -> dict[str, Piece]:
        """For the users who kept something, in the same order."""
        kept_sizes = np.diff(offsets_of(kept)[postings.offsets])
        held = _only(postings, ~kept & np.repeat(kept_sizes > 0, np.diff(postings.offsets)))
        offsets = offsets_of(np.diff(held.offsets)[kept_sizes > 0])
        return {"held": self.write("held", {"offsets": offsets, "items": held.items})}


class TimeCutoffJob(_EntriesJob):
    """map     partitions of postings -> ("times", those of about a million entries in all)
    reduce  -> "cutoff", the time that a fifth of them come after
    """

    def map_split(self, split: list[int]) -> Iterator[tuple[str, Piece]]:
        parts = self.postings.of_kind("postings")
        share = _SAMPLED_TIMES / max(self.postings.counters()["entries"], 1)

        def sample(number: int) -> Array:
            entries = self.entries(parts[number], -2)
            if entries.times is None or (entries.times == NO_TIME).any():
                raise UsageError("--split time needs a time on every row. Use --split random.")
            return entries.times[entries.lots < share]

        yield (
            "times",
            self.write("times", {"times": np.concatenate(self.in_threads(sample, split))}),
        )

    def reduce_key(self, key: str, values: list[Piece]) -> Iterator[Part]:
        times = np.sort(np.concatenate([self.read(piece).array("times") for piece in values]))
        earlier = times[: len(times) - int(len(times) * HELD_OUT_SHARE)]
        yield Part("cutoff", facts={"time": float(earlier[-1]) if len(earlier) else 0.0})


def _only(postings: Postings, kept: Array) -> Postings:
    offsets = offsets_of(kept)[postings.offsets].astype(np.uint32)
    return Postings(offsets, postings.items[kept], postings.values[kept])


def _mixed(words: Array) -> Array:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        words = (words ^ words >> np.uint64(shift)) * np.uint64(factor)
    return words
