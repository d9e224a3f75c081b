"""A block: LANES users, laid out so that one pass over the items scores all of them.

Their weights form a dense table with a row for each tag that any of them uses. It stays in cache,
the sums stay in registers, and only a score above its user's bar is ever written down.
"""

from typing import NamedTuple

import numpy as np

from mr.columns import Array
from mr.kernels.grouping import gather, group_rows
from mr.kernels.jit import inlined, subroutine
from mr.tags.assignments import Assignments
from mr.tags.lanes import LANES, lanes_above
from mr.tags.profiles import Weighted, profile_of_entry

_CACHE_LINE = 64


class Carriers(NamedTuple):
    """Tag t is in the item profiles profiles[offsets[t] : offsets[t + 1]]."""

    offsets: Array
    profiles: Array


class Block(NamedTuple):
    table: Array  # [slot, lane]; slot 0 is all zeros
    slots: Array  # by tag
    tags: Array  # by slot
    bars: Array  # by lane: the score to exceed, times the user's divisor
    sums: Array  # by lane
    tagged: Array  # by item number: a bit for each lane whose user has tagged it
    visits: Array  # the item profiles to score
    listed: Array  # by item profile: is it among the visits?


def carriers_of(items: Weighted, tag_count: int) -> Carriers:
    entries, offsets = group_rows(items.tags, tag_count)
    return Carriers(offsets, gather(profile_of_entry(items.offsets), entries))


def empty_block(users: Weighted, items: Weighted, tag_count: int, item_count: int) -> Block:
    slots = min(LANES * int(np.diff(users.offsets).max()), tag_count) + 1
    spare = np.zeros((slots + 3) * LANES)
    aligned = spare[-spare.ctypes.data % _CACHE_LINE // spare.itemsize :]
    rows = aligned[: (slots + 2) * LANES].reshape(-1, LANES)
    return Block(
        table=rows[2:],
        slots=np.zeros(tag_count, np.uint32),
        tags=np.empty(slots, np.uint32),
        bars=rows[0],
        sums=rows[1],
        tagged=np.zeros(item_count, np.uint32),
        visits=np.empty(len(items.owners), np.uint32),
        listed=np.zeros(len(items.owners), np.bool_),
    )


@subroutine
def fill(
    block: Block, users: Weighted, own: Assignments, first: int, last: int, floors: Array
) -> int:
    """Take on the user profiles from `first` to `last`, and return the number of slots in use."""
    used = 1
    for lane in range(last - first):
        for entry in range(users.offsets[first + lane], users.offsets[first + lane + 1]):
            tag = users.tags[entry]
            if not block.slots[tag]:
                block.slots[tag], block.tags[used] = used, tag
                used += 1
            block.table[block.slots[tag], lane] = users.weights[entry]
        block.bars[lane] = floors[first + lane] * users.divisors[first + lane]
        user = users.owners[first + lane]
        for row in range(own.offsets[user], own.offsets[user + 1]):
            block.tagged[own.items[row]] |= 1 << lane
    return used


@subroutine
def clear(
    block: Block, used: int, users: Weighted, own: Assignments, first: int, last: int
) -> None:
    for slot in range(1, used):
        block.slots[block.tags[slot]] = 0
        for lane in range(LANES):
            block.table[slot, lane] = 0.0
    for user in users.owners[first:last]:
        for row in range(own.offsets[user], own.offsets[user + 1]):
            block.tagged[own.items[row]] = 0


@subroutine
def plan_visits(block: Block, used: int, carriers: Carriers) -> int:
    """Fill `visits` and return their number: all items, or just the carriers of rare tags."""
    reach = count = 0
    for tag in block.tags[1:used]:
        reach += carriers.offsets[tag + 1] - carriers.offsets[tag]
    if 2 * reach > len(block.visits):
        for item in range(len(block.visits)):
            block.visits[item] = item
        return len(block.visits)
    for tag in block.tags[1:used]:
        for item in carriers.profiles[carriers.offsets[tag] : carriers.offsets[tag + 1]]:
            if not block.listed[item]:
                block.visits[count], block.listed[item] = item, True
                count += 1
    for item in block.visits[:count]:
        block.listed[item] = False
    return count


@inlined
def contenders(block: Block, items: Weighted, item: int) -> int:
    """A bit for each lane whose user has not tagged the item, and whose bar its score exceeds."""
    start, stop = items.offsets[item], items.offsets[item + 1]
    lanes = lanes_above(
        block.table,
        block.slots,
        block.bars,
        block.sums,
        items.tags,
        items.weights,
        start,
        stop,
        items.divisors[item],
    )
    return lanes & ~int(np.int64(block.tagged[items.owners[item]])) if lanes else 0
