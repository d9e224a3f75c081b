"""From the candidates of one measure or several to each item's one list.

A list comes from ease's `weights` if there are any for the item, and else from the pair kernel's
`candidates`. A short list goes on with those of the `fill` that it does not hold yet.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mr.columns import Array, offsets_of
from mr.job import BlockJob
from mr.kernels.grouping import count_codes, gather, group_rows
from mr.kernels.top_lists import drain, empty_lists, offer_all, sort_best_first
from mr.records import Manifest, Piece

TIERS = ("weights", "candidates", "fill")
_FILL = TIERS.index("fill")
_OFFERED_AT_ONCE = 1 << 19


class Lists(NamedTuple):
    """Entries, owner after owner and best first. Owners and others are ranks among the ids."""

    owners: Array
    entries: Array
    tiers: Array


def blocks_of(tiers: Mapping[str, Manifest]) -> list[tuple[int, list[Piece]]]:
    """Each block's tier, and its pieces of candidates."""
    blocks: dict[tuple[int, int], list[Piece]] = {}
    for name, manifest in tiers.items():
        for part in manifest.of_kind("candidates"):
            blocks.setdefault((TIERS.index(name), part.key[0]), []).append(
                part.pieces["candidates"]
            )
    return [(tier, pieces) for (tier, _), pieces in blocks.items()]


def best_candidates(
    job: BlockJob, tier: int, pieces: Sequence[Piece], ranks: Array, top: int
) -> Lists:
    files, counts = [job.read(piece) for piece in pieces], np.empty(len(ranks), np.int64)
    counts[ranks] = sum(count_codes(file.array("items"), len(ranks)) for file in files)
    lists = empty_lists(np.minimum(counts, min(top, counts.max(initial=0))))
    cuts = np.linspace(0, lists.offsets[-1], job.resources.threads, endpoint=False)
    shares = list(itertools.pairwise([*np.searchsorted(lists.offsets, cuts).tolist(), len(ranks)]))

    def offer(owners: Array, entries: Array) -> None:
        job.in_threads(lambda share: offer_all(lists, owners, entries, *share), shares)

    for file in files:
        for start in range(0, file.length("items"), _OFFERED_AT_ONCE):
            span = start, min(start + _OFFERED_AT_ONCE, file.length("items"))
            offer(gather(ranks, file.array("items", *span)), file.array("entries", *span))
    job.in_threads(lambda share: sort_best_first(lists, *share), shares)
    owners, entries = drain(lists, ranked=False)
    return Lists(owners, entries, np.full(len(owners), tier, np.uint8))


def stacked(blocks: Sequence[Lists], first: int, last: int, top: int) -> Lists:
    """One list for each owner from `first` to `last`, out of blocks in the order of their tiers."""
    if len(blocks) == 1:
        return blocks[0]
    lists = Lists(*map(np.concatenate, zip(*blocks, strict=True)))
    order, starts = group_rows(lists.owners - np.uint32(first), last - first)
    lists = _rows(lists, order)
    if not len(order) or lists.tiers.min() == lists.tiers.max():
        return lists

    leading = lists.tiers[starts[lists.owners - np.uint32(first)]]
    lists = _rows(lists, np.flatnonzero((lists.tiers == leading) | (lists.tiers == _FILL)))
    if lists.tiers.max() == _FILL:
        pairs = lists.owners.astype(np.uint64) << np.uint64(32) | lists.entries["other"]
        lists = _rows(lists, np.sort(np.unique(pairs, return_index=True)[1]))
    return _rows(lists, np.flatnonzero(places_in_lists(lists.owners - np.uint32(first)) < top))


def all_lists(job: BlockJob, tiers: Mapping[str, Manifest], ranks: Array, top: int) -> Lists:
    blocks = sorted(blocks_of(tiers), key=lambda block: block[0]) or [(0, [])]
    best = [best_candidates(job, *block, ranks, top) for block in blocks]
    return stacked(best, 0, len(ranks), top)


def places_in_lists(owners: Array) -> Array:
    """From 0, for owners in rising order."""
    starts = offsets_of(count_codes(owners, int(owners.max(initial=0)) + 1))
    places: Array = np.arange(len(owners)) - gather(starts, owners)
    return places


def _rows(lists: Lists, rows: Array) -> Lists:
    return Lists(*(gather(column, rows) for column in lists))
