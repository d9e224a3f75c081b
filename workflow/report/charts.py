"""The numbers behind the coverage, score and activity charts. Each counts the whole result."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow.compute as pc

from mr.columns import Array, text_scalar, to_numpy
from workflow.lookups.lists import Lists, in_common_terms
from workflow.lookups.rows import row_groups, texts, whole

_BANDS = 64
_MOST_BINS = 20


def charts_of(lists: Lists) -> dict[str, Any]:
    catalogue = lists.catalogue
    return {
        "items": _doubling([catalogue.users]),
        "covered": _doubling([catalogue.users[catalogue.list_sizes > 0]]),
        "activity": _doubling(lists.seen.sizes()),
        "scores": _histogram(lists),
    }


def _doubling(blocks: Iterable[Array]) -> list[int]:
    """How many counts are 1, 2 to 3, 4 to 7, and so on."""
    total = np.zeros(_BANDS, np.int64)
    for counts in blocks:
        total += np.bincount(np.frexp(counts[counts > 0])[1] - 1, minlength=_BANDS)
    return np.trim_zeros(total, "b").tolist()  # type: ignore[no-any-return]


def _histogram(lists: Lists) -> dict[str, Any] | None:
    spans = [(block.min(), block.max(), block.sum(), len(block)) for block in _scores(lists)]
    if not spans:
        return None
    lows, highs, sums, sizes = zip(*spans, strict=True)
    edges = _edges(min(lows), max(highs), sum(sums) / sum(sizes))
    counts = np.sum([np.histogram(block, edges)[0] for block in _scores(lists)], axis=0)
    return {"edges": edges, "counts": counts.tolist()}


def _scores(lists: Lists) -> Iterator[Array]:
    """Those of a fill are on another scale, and are left out."""
    for rows in map(in_common_terms, row_groups(lists.path, ["score", "probability", "origin"])):
        if "origin" in rows.column_names:
            own = pc.equal(texts(rows["origin"]), text_scalar(lists.method.measure))
            rows = rows.filter(own)
        if len(rows):
            yield to_numpy(whole(rows["score"]))


def _edges(low: float, high: float, mean: float) -> list[float]:
    """Round numbers: evenly spaced, or 1, 2, 5, 10 and so on where a long tail would hide all."""
    powers = range(math.floor(math.log10(high)) - 6, math.floor(math.log10(high)) + 2)
    series = [float(f"{digit}e{power}") for power, digit in itertools.product(powers, (1, 2, 5))]
    if high > _MOST_BINS * mean:
        first = max((edge for edge in series if edge <= low), default=0.0)
        last = min(edge for edge in series if edge >= high)
        return [first, *(edge for edge in series if first < edge <= last)]
    step = min(step for step in series if step * _MOST_BINS >= high)
    edges = [float(f"{step * at:.6g}") for at in range(_MOST_BINS + 2)]
    return edges[: next(at for at, edge in enumerate(edges) if edge >= high) + 1]
