"""The kernels that find where held-out items stand among all candidates, without sorting those."""

from typing import NamedTuple

import numpy as np

from mr.columns import Array, offsets_of
from mr.kernels.grouping import count_codes
from mr.kernels.jit import inlined, kernel
from mr.tags.assignments import Assignments
from mr.tags.blocks import Block, Carriers, clear, contenders, fill, plan_visits
from mr.tags.lanes import LANES, lowest_lane
from mr.tags.profiles import Weighted


class Targets(NamedTuple):
    """Each user's held-out items with a positive score, best first."""

    offsets: Array
    points: Array  # scores at nine decimals, as lists compare them
    items: Array
    floors: Array  # by user: a score at or below it beats no target
    passed: Array  # the candidates that beat this target, but not the one before it


def targets_of(users: Array, items: Array, scores: Array, user_count: int) -> Targets:
    points = np.rint(scores * 1e9)
    order = np.lexsort((items, -points, users))
    order = order[scores[order] > 0]
    floors = np.full(user_count, np.inf)
    np.minimum.at(floors, users[order], np.maximum(scores[order] * (1 - 1e-15) - 2e-9, 0))
    offsets = offsets_of(count_codes(users[order], user_count))
    return Targets(offsets, points[order], items[order], floors, np.zeros(len(order), np.int64))


def ranks_of(targets: Targets) -> Array:
    """From 1, once `count_better` has seen every candidate."""
    passed = offsets_of(targets.passed)
    ranks: Array = (
        1 + passed[1:] - np.repeat(passed[targets.offsets[:-1]], np.diff(targets.offsets))
    )
    return ranks


@kernel
def score_pairs(users: Weighted, items: Weighted, left: Array, right: Array, scores: Array) -> None:
    """The scores of user profiles `left` for item profiles `right`: the bits that a block gives."""
    for pair in range(len(scores)):
        user, item, total = left[pair], right[pair], 0.0
        at, stop = users.offsets[user], users.offsets[user + 1]
        for entry in range(items.offsets[item], items.offsets[item + 1]):
            while at < stop and users.tags[at] < items.tags[entry]:
                at += 1
            if at < stop and users.tags[at] == items.tags[entry]:
                total += users.weights[at] * items.weights[entry]
        scores[pair] = total / (users.divisors[user] * items.divisors[item]) if total else 0.0


@inlined
def _pass(targets: Targets, user: int, points: float, item: int) -> None:
    low, stop = targets.offsets[user], targets.offsets[user + 1]
    high = stop
    while low < high:
        middle = (low + high) >> 1
        theirs = targets.points[middle]
        beaten = (points > theirs) | ((points == theirs) & (item < targets.items[middle]))
        low, high = (low, middle) if beaten else (middle + 1, high)
    if low < stop:
        targets.passed[low] += 1


@kernel
def count_better(
    block: Block,
    users: Weighted,
    own: Assignments,
    start: int,
    stop: int,
    items: Weighted,
    carriers: Carriers,
    targets: Targets,
) -> None:
    """Count those of `items` that beat targets of the user profiles from `start` to `stop`."""
    for first in range(start, stop, LANES):
        last = min(first + LANES, stop)
        used = fill(block, users, own, first, last, targets.floors)
        for item in block.visits[: plan_visits(block, used, carriers)]:
            lanes = contenders(block, items, item)
            while lanes:
                lane = lowest_lane(lanes)
                lanes &= lanes - 1
                score = block.sums[lane] / (users.divisors[first + lane] * items.divisors[item])
                _pass(targets, first + lane, np.rint(score * 1e9), items.owners[item])
        clear(block, used, users, own, first, last)
