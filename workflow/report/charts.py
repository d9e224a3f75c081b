"""The numbers behind the coverage, score and activity charts. Each counts the whole result."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow.compute as pc

from mr.arrays import ArrayFile
from mr.columns import Array, text_scalar, to_numpy
from mr.store import StorePath
from tasks.published import Published
from workflow.lookups.lists import Lists, in_common_terms
from workflow.lookups.rows import row_groups, texts, whole
from workflow.report.user_lists import results_by_measure

_MOST_BINS = 20
_DOUBLING_FROM = 64  # the ratio of the highest count to the lowest


def charts_of(lists: Lists) -> dict[str, Any]:
    users = lists.catalogue.users
    items = np.bincount(users)
    covered = np.bincount(users[lists.catalogue.list_sizes > 0], minlength=len(items))
    return {
        "items": _banded(counts=items, covered=covered),
        "activity": _activity(lists.seen.sizes()),
        "scores": _histogram(lists.path, lists.method.measure),
    }


def tag_charts_of(published: Published) -> dict[str, Any]:
    files = (ArrayFile(path) for path in published.kept("assignments"))
    return {
        "activity": _activity(np.diff(file.array("offsets")) for file in files),
        "scores": {
            measure: _histogram(published.result(name), measure)
            for measure, name in results_by_measure(published).items()
        },
    }


def _activity(sizes: Iterator[Array]) -> dict[str, list[int]]:
    tally = np.zeros(1, np.int64)
    for block in sizes:
        tally, before = np.bincount(block, minlength=len(tally)), tally
        tally[: len(before)] += before
    return _banded(counts=tally)


def _banded(**tallies: Array) -> dict[str, list[int]]:
    """A tally says how often each count occurs. Bands are even, or double over a wide range."""
    met = np.flatnonzero(tallies["counts"][1:]) + 1
    low, high = (int(met[0]), int(met[-1])) if len(met) else (1, 1)
    if high >= _DOUBLING_FROM * low:
        edges = [2**power for power in range(low.bit_length() - 1, high.bit_length() + 1)]
    else:
        step = int(min(s for s in _round_numbers(high) if s >= max((high - low) / _MOST_BINS, 1)))
        edges = [max(edge, 1) for edge in range(low // step * step, high + step + 1, step)]
    bands = list(itertools.starmap(slice, itertools.pairwise(edges)))
    sums = {name: [int(tally[band].sum()) for band in bands] for name, tally in tallies.items()}
    return {"edges": edges, **sums}


def _round_numbers(near: float) -> list[float]:
    """1, 2, 5, 10 and so on, from a millionth of `near` to past it."""
    powers = range(math.floor(math.log10(near)) - 6, math.floor(math.log10(near)) + 2)
    return [float(f"{digit}e{power}") for power, digit in itertools.product(powers, (1, 2, 5))]


def _histogram(path: StorePath, measure: str) -> dict[str, Any] | None:
    spans = [(b.min(), b.max(), b.sum(), len(b)) for b in _scores(path, measure)]
    if not spans:
        return None
    lows, highs, sums, sizes = zip(*spans, strict=True)
    edges = _edges(min(lows), max(highs), sum(sums) / sum(sizes))
    counts = np.sum([np.histogram(block, edges)[0] for block in _scores(path, measure)], axis=0)
    return {"edges": edges, "counts": counts.tolist()}


def _scores(path: StorePath, measure: str) -> Iterator[Array]:
    """Those of a fill are on another scale, and are left out."""
    for rows in map(in_common_terms, row_groups(path, ["score", "probability", "origin"])):
        if "origin" in rows.column_names:
            own = pc.equal(texts(rows["origin"]), text_scalar(measure))
            rows = rows.filter(own)
        if len(rows):
            yield to_numpy(whole(rows["score"]))


def _edges(low: float, high: float, mean: float) -> list[float]:
    """Evenly spaced, or growing where a long tail would hide all."""
    series = _round_numbers(high)
    if high > _MOST_BINS * mean:
        first = max((edge for edge in series if edge <= low), default=0.0)
        last = min(edge for edge in series if edge >= high)
        return [first, *(edge for edge in series if first < edge <= last)]
    step = min(step for step in series if step * _MOST_BINS >= high)
    edges = [float(f"{step * at:.6g}") for at in range(_MOST_BINS + 2)]
    return edges[: next(at for at, edge in enumerate(edges) if edge >= high) + 1]
