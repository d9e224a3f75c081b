"""How well lists predict the entries that were held out."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mr.columns import Array, inverse
from mr.errors import RunError
from mr.evaluation.results import write_evaluation
from mr.evaluation.table import BASELINE
from mr.kernels.grouping import gather
from mr.records import Manifest, Part, Source
from mr.related.candidates import listable_items
from mr.related.lists import all_lists, places_in_lists
from mr.related.postings import Postings, read_items, read_tally, stored_postings
from mr.related.recommending import most_popular, neighbours_of, recommend
from mr.tables.job import TableJob

DEPTH = 10
NDCG = "ndcg@10"
_MEANS = (NDCG, "recall@10", "hit_rate@10")
_DISCOUNTS = 1 / np.log2(np.arange(DEPTH) + 2)
_UNIT = 2**36  # users' figures are summed as whole numbers, which is the same in any order

Picker = Callable[[Postings], Iterator[tuple[Array, Array]]]


class JudgingJob(TableJob):
    """map     one entrant's lists, for partitions of users -> ("sums", of those users' figures)
    reduce  all sums -> the verdict
    """

    items: Manifest
    postings: Manifest  # of a hold-out
    block: Source
    allow: Source
    top: int
    entrants: list[tuple[str, dict[str, str]]]  # a name, and by tier the input that has it

    def splits(self) -> list[tuple[int, list[int]]]:
        groups = self.shared_out(range(len(self.postings.of_kind("postings"))))
        return [(at, group) for at in range(len(self.entrants) + 1) for group in groups]

    def map_split(self, split: tuple[int, list[int]]) -> Iterator[tuple[str, Any]]:
        entrant, numbers = split
        parts, ranks = self.postings.of_kind("postings"), read_items(self, self.items).array("rank")
        pick = (
            self._from_lists(entrant, ranks)
            if entrant < len(self.entrants)
            else self._popular(ranks)
        )
        shown = np.zeros(len(ranks), bool)

        def judge(number: int) -> Array:
            held = self.read(parts[number].pieces["held"])
            sizes = np.diff(held.array("offsets"))
            wanted = _pairs(np.repeat(np.arange(len(sizes)), sizes), held.array("items"))
            gains, hits = np.zeros((2, len(sizes)))
            for users, items in pick(stored_postings(self.read(parts[number].pieces["postings"]))):
                judged = np.flatnonzero(gather(sizes, users))
                users, items = users[judged], items[judged]
                picked, shown[items] = _pairs(users, items), True
                hit = gather(wanted, np.searchsorted(wanted, picked)) == picked
                gains += np.bincount(users, hit * _DISCOUNTS[places_in_lists(users)], len(sizes))
                hits += np.bincount(users, hit, len(sizes))
            ideal = np.cumsum(_DISCOUNTS)[np.minimum(sizes, DEPTH) - 1]
            figures = [sizes > 0, gains / ideal, hits / np.maximum(sizes, 1), hits > 0]
            self.advance(1 / (len(parts) * (len(self.entrants) + 1)))
            return np.rint(np.array(figures) * _UNIT).astype(np.int64).sum(axis=1)  # type: ignore[no-any-return]

        sums = [partial.tolist() for partial in self.in_threads(judge, numbers)]
        yield "sums", [entrant, sums, self.write("shown", {"shown": shown})]

    def _from_lists(self, entrant: int, ranks: Array) -> Picker:
        tiers = {tier: getattr(self, name) for tier, name in self.entrants[entrant][1].items()}
        neighbours = neighbours_of(all_lists(self, tiers, ranks, self.top), ranks)
        numbers, memory = inverse(ranks), self.resources.memory // (2 * self.resources.threads)
        return lambda postings: (
            (users, gather(numbers, entries["other"]))
            for users, entries in recommend(postings, neighbours, DEPTH, memory)
        )

    def _popular(self, ranks: Array) -> Picker:
        listable, _ = listable_items(self, self.items, self.allow, self.block)
        users = read_tally(self, self.postings, "users") * listable
        order = np.lexsort((ranks, -users))
        ranking, places = order[: np.count_nonzero(users)], inverse(order)
        return lambda postings: iter([most_popular(postings, ranking, places, DEPTH)])

    def reduce_key(self, key: str, values: list[Any]) -> Iterator[Part]:
        scores, judged = {}, 0
        for at, name in enumerate([*(name for name, _ in self.entrants), BASELINE]):
            own = [value for value in values if value[0] == at]
            partials = [partial for _, sums, _ in own for partial in sums]
            judged, *totals = map(sum, zip(*partials, strict=True))
            shown = np.any([self.read(piece).array("shown") for *_, piece in own], axis=0)
            scores[name] = {m: sum_ / (judged or 1) for m, sum_ in zip(_MEANS, totals, strict=True)}
            scores[name]["coverage"] = int(shown.sum()) / (self.postings.counters()["items"] or 1)
        yield self.verdict(scores, judged // _UNIT)

    def verdict(self, scores: dict[str, dict[str, float]], users: int) -> Part:
        raise NotImplementedError


class ChooseMeasureJob(JudgingJob):
    """The entrant with the highest NDCG; of equals, the first."""

    methods: list[dict[str, Any]]

    def verdict(self, scores: dict[str, dict[str, float]], users: int) -> Part:
        ndcg = {name: figures[NDCG] for name, figures in scores.items()}
        best = max(range(len(self.methods)), key=lambda at: ndcg[self.entrants[at][0]])
        return Part("choice", facts={"method": self.methods[best], "ndcg": ndcg, "users": users})


class EvaluateListsJob(JudgingJob):
    result: str

    def verdict(self, scores: dict[str, dict[str, float]], users: int) -> Part:
        if not users:
            raise RunError("No user has rows on both sides of the split, so nothing can be judged.")
        rows = [(name, *figure) for name, figures in scores.items() for figure in figures.items()]
        title = f"Related lists, judged on the held-out items of {users:,} users"
        part = write_evaluation(self, self.result, rows, title)
        part.counters["judged_users"] = users
        return part


def _pairs(users: Array, items: Array) -> Array:
    pairs: Array = users.astype(np.int64) << 32 | items
    return pairs
