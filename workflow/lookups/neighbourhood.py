"""One item's scores with all others, under any method, computed again from the kept postings."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from mr.columns import Array, inverse
from mr.kernels.interpreted import interpreted
from mr.related.grid import Grid, find_grid
from mr.related.measures import MEASURES, PEARSON, Measure, Method
from mr.related.one_item import Partition, Row, row_of, signed_correlation
from mr.related.scores import LARGEST_R, Scoring, moved_down, scoring_for
from workflow.lookups.catalogue import Item
from workflow.lookups.lists import Lists
from workflow.lookups.ranking import best_first


class Neighbourhood:
    """Items are given and returned as places in the catalogue."""

    def __init__(self, lists: Lists, item: Item) -> None:
        self._lists, self._postings = lists, lists.postings
        self._numbers = inverse(self._postings.places).astype(np.int64)
        self._item, self._rows = int(self._numbers[item.place]), dict[tuple[bool, ...], Row]()
        self.all_users = self._postings.counters["users"]

    def common(self, method: Method, other: Item) -> int:
        return self._row(method).sums(self._numbers[other.place]).n

    def working(self, method: Method, other: Item) -> dict[str, Any]:
        """The score, and what it is made of. The pair must have enough users to define it."""
        row, scoring, at = self._row(method), self._scoring(method), self._numbers[[other.place]]
        sums, unshrunk = row.sums(at[0]), scoring._replace(weights=np.ones_like(scoring.weights))
        working: dict[str, Any] = {}
        if MEASURES[method.measure].needs_variance:
            r = working["correlation"] = signed_correlation(sums)
            if r is not None and scoring.measure == PEARSON:
                r, margin = min(max(r, -LARGEST_R), LARGEST_R), float(scoring.margins[sums.n])
                working["interval"] = [interpreted(moved_down)(r, m) for m in (margin, -margin)]
        return working | {
            "similarity": float(row.scores(unshrunk._replace(above_chance=False), at)[0]),
            "shrinkage": float(scoring.weights[sums.n]),
            "score": float(row.scores(scoring, at)[0]),
        }

    def lift(self, other: Item, method: Method) -> float:
        scoring = self._scoring(method)._replace(measure=MEASURES["lift"].code)
        return float(self._row(method).scores(scoring, self._numbers[[other.place]])[0])

    def ranking(self, method: Method, listable: Array) -> Array:
        """The list as it would be with no --top."""
        row, places = self._row(method), self._postings.places
        others = np.flatnonzero((row.common >= method.min_common) & listable[places])
        scores = row.scores(self._scoring(method), others)
        others, scores = others[scores > 0], scores[scores > 0]
        return places[others[best_first(scores, places[others], row.common[others])]]

    def _scoring(self, method: Method) -> Scoring:
        users, squares = self._postings.tally("users"), self._row(method).squares
        measure, least = MEASURES[method.measure], method.min_common
        scoring = scoring_for(measure, least, method.shrink, self.all_users, users, squares)
        return scoring._replace(above_chance=self._lists.above_chance)

    def _row(self, method: Method) -> Row:
        measure = MEASURES[method.measure]
        needs = measure.uses_values, measure.needs_variance, measure.weighted
        if not measure.uses_values and self._rows:  # any row has the counts
            return next(iter(self._rows.values()))
        if needs not in self._rows:
            partitions, count = self._partitions(measure), len(self._numbers)
            if measure.weighted:
                partitions = self._weighted(partitions)
            self._rows[needs] = row_of(self._item, count, partitions, measure, bool(self._grid))
        return self._rows[needs]

    @cached_property
    def _grid(self) -> Grid | None:
        values = self._postings.distinct_values()
        return find_grid(values) if values else None

    def _partitions(self, measure: Measure) -> Iterator[Partition]:
        """On a grid, values count in its steps, as the job's do: that makes their sums exact."""
        for offsets, items, values, levels in self._postings.partitions():
            if levels and self._grid and not measure.weighted:
                origin = 0 if measure.needs_variance else self._grid.origin
                levels = [self._grid.levels[value] + origin for value in levels]
            if levels and measure.uses_values:
                values = np.array(levels, float).take(values)
            yield offsets, items, values

    def _weighted(self, partitions: Iterator[Partition]) -> Iterator[Partition]:
        from mr.related.bm25 import bm25_weighted  # these two load mrjob, which is slow
        from mr.related.postings import Postings

        totals, items = self._postings.tally("totals"), self._postings.counters["items"]
        return (bm25_weighted(Postings(*partition), totals, items) for partition in partitions)
