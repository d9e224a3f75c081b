"""Judging the measures by where they rank the items that a fold holds out."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from mr.columns import Array
from mr.errors import RunError
from mr.evaluation.results import write_evaluation
from mr.evaluation.table import BASELINE
from mr.job import BlockJob
from mr.kernels.grouping import count_codes
from mr.records import Manifest, Part
from mr.tags.assignments import read_assignments
from mr.tags.measures import FOLDS, MEASURES
from mr.tags.metrics import metrics_by_user
from mr.tags.profiles import Weighted
from mr.tags.ranks import count_better, ranks_of, score_pairs, targets_of
from mr.tags.scoring import ScoringJob, Shelf

_UNIT = 2**36  # users' figures are summed as whole numbers, which is the same in any order


class HeldOutRanksJob(ScoringJob):
    """Map only: partitions of training users -> "sums" of their metrics, for each measure.

    The candidates are the items that the fold holds out for anybody.
    """

    measures: list[str]

    def map_split(self, split: list[int]) -> Iterator[Part]:
        tally = self.read(self.assignments.part("items").pieces["items"])
        trained, is_candidate = tally.array("trained"), tally.array("tested") > 0

        def users(measure: str, partition: int) -> Weighted:
            if measure == BASELINE:
                owners = self.users.profiles(partition).owners
                return _with_one_tag(owners, np.ones(len(owners)))
            return self.users.weighted(partition, MEASURES[measure].user, self.bm25)

        def candidates(measure: str, partition: int) -> Weighted:
            if measure == BASELINE:
                owners = self.items.profiles(partition).owners
                items = _with_one_tag(owners, trained[owners].astype(np.float64))
            else:
                items = self.items.weighted(partition, MEASURES[measure].item, self.bm25)
            return items.only(is_candidate[items.owners])

        for measure in [*self.measures, BASELINE]:
            shelves = self.shelves(functools.partial(candidates, measure))
            for partition in split:
                sums = self._judge(partition, users(measure, partition), shelves)
                yield Part("sums", [measure, partition], facts={"sums": sums})

    def _judge(
        self, partition: int, users: Weighted, shelves: Callable[[], Iterator[Shelf]]
    ) -> list[tuple[str, int]]:
        part, count = self.assignments.of_kind("assignments")[partition], len(users.owners)
        own, held = read_assignments(self, part), self.read(part.pieces["held"])
        held_users, held_items = held.array("users"), held.array("items")
        scores = np.zeros(len(held_users))
        for items, _ in shelves():
            places = np.full(part.facts["items"], -1)
            places[items.owners] = np.arange(len(items.owners))
            here = np.flatnonzero(places[held_items] >= 0)
            found = np.empty(len(here))
            score_pairs(users, items, held_users[here], places[held_items[here]], found)
            scores[here] = found

        targets = targets_of(held_users, held_items, scores, count)
        share = count / self.users.total("profiles") / (len(self.measures) + 1)
        for shelf in shelves():
            self.scan(count_better, users, own, shelf, targets, share)
        wanted = count_codes(held_users, count)
        figures = {"users": wanted > 0} | metrics_by_user(
            targets.offsets, ranks_of(targets), wanted
        )
        return [
            (name, int(np.rint(values * _UNIT).astype(np.int64).sum()))
            for name, values in figures.items()
        ]


def _with_one_tag(owners: Array, weights: Array) -> Weighted:
    """Popularity as a measure: everybody has the same tag, and an item's weight is its users."""
    count = len(owners)
    return Weighted(
        owners, np.arange(count + 1), np.zeros(count, np.uint32), weights, np.ones(count)
    )


class TagMetricsJob(BlockJob):
    """One task: the sums of all folds, which are the inputs fold0, fold1... -> the "result"."""

    measures: list[str]

    def splits(self) -> list[int]:
        return [0]

    def map_split(self, split: int) -> Iterator[Part]:
        totals: dict[str, Counter[str]] = {name: Counter() for name in [*self.measures, BASELINE]}
        folds: list[Manifest] = [getattr(self, f"fold{fold}") for fold in range(FOLDS)]
        for part in (part for fold in folds for part in fold.parts):
            totals[part.key[0]].update(dict(part.facts["sums"]))
        judged = totals[BASELINE]["users"]
        if not judged:
            raise RunError("No user has tagged two items, so none can be held out and judged.")
        rows = [
            (measure, metric, total / judged)
            for measure, sums in totals.items()
            for metric, total in sums.items()
            if metric != "users"
        ]
        title = f"Tag recommendations, judged on held-out items in {FOLDS} folds"
        part = write_evaluation(self, "tag_evaluation", rows, title)
        part.counters["rankings"] = judged // _UNIT
        yield part
