"""A user's score for an unseen item: the sum of its scores in the lists of their items."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mr.columns import Array, inverse, offsets_of
from mr.kernels.grouping import count_codes, gather, group_rows
from mr.kernels.jit import kernel
from mr.kernels.top_lists import TopLists, drain, empty_lists, offer
from mr.related.lists import Lists
from mr.related.postings import Postings

_MEMORY_PER_PICK = 100


class Neighbours(NamedTuple):
    """All lists by item number, so that the busiest totals lie together."""

    offsets: Array
    others: Array
    scores: Array
    ranks: Array


def neighbours_of(lists: Lists, ranks: Array) -> Neighbours:
    numbers = inverse(ranks)
    order, offsets = group_rows(gather(numbers, lists.owners), len(ranks))
    entries = gather(lists.entries, order)
    return Neighbours(offsets, gather(numbers, entries["other"]), entries["score"].copy(), ranks)


def recommend(
    postings: Postings, neighbours: Neighbours, top: int, memory: int
) -> Iterator[tuple[Array, Array]]:
    """Users and their entries, best first, for as many users at a time as fit the memory."""
    item_count = len(neighbours.ranks)
    reach = offsets_of(gather(np.diff(neighbours.offsets), postings.items))[postings.offsets]
    capacities = np.minimum(np.diff(reach), min(top, item_count))
    batches = offsets_of(capacities)[:-1] // max(memory // _MEMORY_PER_PICK, 1)
    bounds = [0, *(np.flatnonzero(np.diff(batches)) + 1).tolist(), len(capacities)]
    totals, met = np.zeros(item_count), np.empty(item_count + 1, np.uint32)
    for first, last in itertools.pairwise(bounds):
        lists = empty_lists(capacities[first:last])
        offsets = postings.offsets[first : last + 1]
        _add_up(offsets, postings.items, neighbours, totals, met, lists)
        users, entries = drain(lists, ranked=True)
        yield users + np.uint32(first), entries


def most_popular(
    postings: Postings, by_popularity: Array, places: Array, top: int
) -> tuple[Array, Array]:
    """Each user's `top` first unseen items of `by_popularity`, where item i has places[i]."""
    sizes = np.diff(postings.offsets).astype(np.int64)
    reach = np.minimum(sizes + top, len(by_popularity))
    starts = offsets_of(reach)
    seen_by, seen_at = np.repeat(np.arange(len(sizes)), sizes), gather(places, postings.items)
    near = seen_at < reach[seen_by]
    unseen = np.ones(starts[-1], bool)
    unseen[starts[seen_by[near]] + seen_at[near]] = False
    picked = np.flatnonzero(unseen)
    users = np.repeat(np.arange(len(sizes), dtype=np.uint32), reach)[picked]
    firsts = offsets_of(count_codes(users, len(sizes)))
    wanted = np.arange(len(users)) - firsts[users] < top
    return users[wanted], by_popularity[(picked - starts[users])[wanted]]


@kernel
def _add_up(
    offsets: Array, items: Array, neighbours: Neighbours, totals: Array, met: Array, lists: TopLists
) -> None:
    """Totals are zero before and after. Scores are positive, so a total of 0 is an item not met."""
    for user in range(len(offsets) - 1):
        own, count = items[offsets[user] : offsets[user + 1]], np.uint64(0)
        for item in own:
            start, stop = neighbours.offsets[item], neighbours.offsets[item + 1]
            for at in range(np.uint64(start), np.uint64(stop)):
                other = met[count] = neighbours.others[at]
                count += np.uint64(totals[other] == 0)
                totals[other] += neighbours.scores[at]
        for item in own:
            totals[item] = 0
        for other in met[:count]:
            if totals[other] > lists.floors[user]:
                offer(lists, user, totals[other], 0, neighbours.ranks[other])
            totals[other] = 0
