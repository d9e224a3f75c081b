"""The kernel that turns raw rows into one value for each user and item."""

import math
from typing import NamedTuple

import numpy as np

from mr.columns import Array
from mr.kernels.grouping import group_rows
from mr.kernels.jit import inlined, kernel, subroutine
from mr.related.postings import Postings

# floor(ln p) + 1 is how many of these p reaches. A table gives the same answer on every machine.
_POWERS_OF_E = np.array([0.0] + [math.exp(power) for power in range(1, 100)])
_LOG_LEVELS = np.searchsorted(_POWERS_OF_E, np.arange(1024), side="right").astype(np.float64)


class Rows(NamedTuple):
    users: Array
    items: Array
    values: Array
    times: Array  # empty if there are none


def merge_repeats(
    rows: Rows, users: int, items: int, *, summed: bool, log: bool, keep_times: bool = False
) -> tuple[Postings, Array]:
    """Repeated rows are summed, or else the latest wins, with the mean among equally late ones.

    With `keep_times`, each entry's latest time comes too.
    """
    by_item, _ = group_rows(rows.items, items)
    order, offsets = group_rows(rows.users, users, by_item)
    merged = Postings(np.zeros(users + 1, np.uint32), by_item, np.empty(len(order)))
    latest = np.empty(len(order) * keep_times)
    count = _merge(rows, order, offsets, summed, log, merged, latest)
    return Postings(merged.offsets, merged.items[:count], merged.values[:count]), latest[:count]


@kernel
def _merge(
    rows: Rows,
    order: Array,
    offsets: Array,
    summed: bool,
    log: bool,
    merged: Postings,
    latest: Array,
) -> int:
    count = 0
    for user in range(len(offsets) - 1):
        start, last = offsets[user], offsets[user + 1]
        while start < last:
            item, value = rows.items[order[start]], rows.values[order[start]]
            stop = start + 1
            while stop < last and rows.items[order[stop]] == item:
                stop += 1
            if stop > start + 1:
                value = _combine(rows, order[start:stop], summed)
            if value > 0 or not log:
                merged.items[count] = item
                merged.values[count] = _log_level(value) if log else value
                if len(latest):
                    latest[count] = _latest(rows, order[start:stop])
                count += 1
            start = stop
        merged.offsets[user + 1] = count
    return count


@inlined
def _log_level(plays: float) -> float:
    whole = min(plays, len(_LOG_LEVELS) - 1.0)
    level = int(_LOG_LEVELS[int(whole)])
    while plays >= _POWERS_OF_E[level]:
        level += 1
    return float(level)


@subroutine
def _latest(rows: Rows, repeats: Array) -> float:
    latest = -np.inf
    for row in repeats:
        latest = max(latest, rows.times[row])
    return latest


@subroutine
def _combine(rows: Rows, repeats: Array, summed: bool) -> float:
    """Added as integers of 15 significant digits: the same in any order, and 0.1 + 0.2 is 0.3."""
    timed = len(rows.times) > 0 and not summed
    latest = _latest(rows, repeats) if timed else 0.0
    least, most = np.inf, -np.inf
    for row in repeats:
        if not timed or rows.times[row] == latest:
            least, most = min(least, rows.values[row]), max(most, rows.values[row])
    if least == most and (most == 0 or not summed):
        return most

    largest, scale = max(-least, most), 1.0
    while largest * scale < 1e14 and scale < 1e290:
        scale *= 10
    while largest * scale > 2.0**53:
        scale /= 2
    high = low = count = 0
    for row in repeats:
        if not timed or rows.times[row] == latest:
            digits = int(np.rint(rows.values[row] * scale))
            high, low, count = high + (digits >> 26), low + (digits & (1 << 26) - 1), count + 1
    return (high * 2.0**26 + low) / (scale if summed else count * scale)
