"""Postings at rest: what UserPostings stores, and the steps that thin them out store again.

A "postings" part for each range of users has two pieces:

    postings   offsets, items (by number, rising within a user), values, and perhaps times
    users      ids, in the order of their hashes

If it has few distinct values, it lists them as `levels`, and `values` holds their codes.
Its other facts say whether the values have few decimals.
The one "tally" part has each item's users, meetings with other items, and total of values.
"""

import threading
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from mr.arrays import ArrayFile
from mr.columns import Array, Texts, take
from mr.job import BlockJob
from mr.kernels.grouping import gather
from mr.kernels.intrinsics import prefetch
from mr.kernels.jit import kernel
from mr.kernels.spans import number_keys
from mr.records import Manifest, Part, Piece
from mr.related.decimals import decimal_facts

_MOST_LEVELS = 256
_TALLIES = ("users", "meetings", "totals")
_TOTAL_STEP = 2.0**-20  # sums of whole steps are exact, so the same in any order


class Postings(NamedTuple):
    """User u has items[offsets[u] : offsets[u + 1]], in rising order, and their values."""

    offsets: Array
    items: Array
    values: Array


def read_postings(job: BlockJob, part: Part) -> Postings:
    stored = stored_postings(job.read(part.pieces["postings"]))
    if part.facts["levels"] is None:
        return stored
    return stored._replace(values=gather(np.array(part.facts["levels"], float), stored.values))


def stored_postings(file: ArrayFile) -> Postings:
    """With values that may be codes."""
    return Postings(*map(file.array, Postings._fields))


def read_tally(job: BlockJob, postings: Manifest, name: str) -> Array:
    return job.read(postings.part("tally").pieces["tally"]).array(name)


def read_items(job: BlockJob, items: Manifest) -> ArrayFile:
    """ids in byte order; and by item number, its rank among them."""
    return job.read(items.part("items").pieces["items"])


class Tally:
    """Shared by a task's threads."""

    def __init__(self, item_count: int) -> None:
        self.cells, self._adding = np.zeros((item_count, len(_TALLIES))), threading.Lock()

    def add(self, postings: Postings) -> None:
        with self._adding:
            _tally_items(postings, self.cells)


class PostingsJob(BlockJob):
    """Its map tasks yield `store_postings(...)` for each partition, and then `store_tally`."""

    def store_postings(
        self, key: int, postings: Postings, user_ids: Texts, more: Mapping[str, Array]
    ) -> Part:
        """Users without items are left out. `more` are further arrays, by entry."""
        active = np.flatnonzero(np.diff(postings.offsets))
        offsets = np.append(postings.offsets[active], postings.offsets[-1])
        values, levels = _as_levels(postings.values)
        arrays = {"offsets": offsets, "items": postings.items, "values": values, **more}
        pieces = {
            "postings": self.write("postings", arrays),
            "users": self.write("users", {"ids": take(user_ids, active)}),
        }
        counters = {"users": len(active), "entries": len(values)}
        facts = {"levels": levels, **decimal_facts(values if levels is None else np.array(levels))}
        return Part("postings", key, pieces, counters, facts)

    def store_tally(self, tally: Tally) -> tuple[str, Piece]:
        users, meetings, totals = tally.cells.T
        counts = {"users": users.astype(np.int64), "meetings": meetings.astype(np.int64)}
        return "tally", self.write("tally", counts | {"totals": totals})

    def reduce_key(self, key: str, values: list[Piece]) -> Iterator[Part]:
        files = [self.read(piece) for piece in values]
        tally: dict[str, Any] = {name: sum(f.array(name) for f in files) for name in _TALLIES}
        counters = {
            "items": int(np.count_nonzero(tally["users"])),
            "pairs": int(tally["meetings"].sum()) // 2,
        }
        piece = self.write("tally", tally) if len(values) > 1 else values[0]
        yield Part("tally", pieces={"tally": piece}, counters=counters)


def _as_levels(values: Array) -> tuple[Array, list[float] | None]:
    for sample in (values[:4096], values):
        codes, firsts = number_keys(sample.view(np.uint64))
        if len(firsts) > _MOST_LEVELS:
            return values, None
    return codes.astype(np.uint8), values[firsts].tolist()


@kernel
def _tally_items(postings: Postings, cells: Array) -> None:
    last = np.uint64(len(postings.items) - 1)
    for user in range(len(postings.offsets) - 1):
        start, stop = postings.offsets[user], postings.offsets[user + 1]
        for at in range(np.uint64(start), np.uint64(stop)):
            prefetch(cells, len(_TALLIES) * postings.items[min(at + np.uint64(16), last)])
            cell = cells[postings.items[at]]
            cell[0] += 1
            cell[1] += float(stop - start) - 1
            cell[2] += np.rint(max(postings.values[at], 0.0) / _TOTAL_STEP) * _TOTAL_STEP
