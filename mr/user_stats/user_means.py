"""The MapReduce from users' postings to their statistics."""

import functools
from collections.abc import Iterator

import numpy as np

from mr.columns import Array, take, texts_of
from mr.job import BlockJob
from mr.records import Manifest, Part, Piece
from mr.tables.ordered import plain_batch, write_ordered, write_run
from mr.tables.results import write_result
from mr.user_stats.distribution import Distribution, combined, distribution_of

PERCENTS = (0, 1, 5, 10, 25, 50, 75, 90, 95, 99, 100)
_DECIMALS = 4


class UserMeansJob(BlockJob):
    """map     partitions of postings -> ("users", a sorted run of user, items, mean value)
                                      ("spread", the distributions of those two)
    reduce  "users" -> the result; "spread" -> the percentiles and the histogram
    """

    postings: Manifest

    def splits(self) -> list[list[Part]]:
        return self.shared_out(self.postings.of_kind("postings"))

    def map_split(self, split: list[Part]) -> Iterator[tuple[str, Piece]]:
        for run, spread in self.in_threads(self._summarise, split):
            yield "users", run
            yield "spread", spread

    def _summarise(self, partition: Part) -> tuple[Piece, Piece]:
        postings = self.read(partition.pieces["postings"])
        offsets, values = postings.array("offsets").astype(np.int64), postings.array("values")
        if (levels := partition.facts["levels"]) is not None:
            values = np.array(levels, float).take(values)
        items = np.diff(offsets)
        # A user's values are in the order of item numbers, so the sum is the same on any run.
        means = np.add.reduceat(values, offsets[:-1]) / items
        users = self.read(partition.pieces["users"]).texts("ids")
        run = write_run(self, {"user": users}, {"items": items, "mean_value": means})

        arrays: dict[str, Array] = {}
        for name, column in {"items": items, "mean_value": np.round(means, _DECIMALS)}.items():
            arrays[name], arrays[f"{name}.users"] = distribution_of(column)
        self.advance(0.5 / len(self.postings.of_kind("postings")))
        return run, self.write("spread", arrays)

    def reduce_key(self, key: str, values: list[Piece]) -> Iterator[Part]:
        if key == "users":
            yield write_ordered(self, "user_stats", values, decimals=_DECIMALS)
            return
        items, means = self._merged("items", values), self._merged("mean_value", values)
        percentiles = {
            "percentile": np.array(PERCENTS),
            "items": items.percentiles(PERCENTS),
            "mean_value": means.percentiles(PERCENTS),
        }
        yield write_result(self, "user_stats_percentiles", [plain_batch(percentiles, _DECIMALS)])
        yield Part("percentiles", facts={name: at.tolist() for name, at in percentiles.items()})

        batches = []
        for name, distribution in {"items": items, "mean_value": means}.items():
            edges, users = distribution.histogram(whole=name == "items")
            statistic = take(texts_of([name]), np.zeros(len(users), int))
            bins = {"statistic": statistic, "at_least": edges[:-1], "below": edges[1:]}
            batches.append(plain_batch(bins | {"users": users}, _DECIMALS))
        yield write_result(self, "user_stats_histogram", batches)

    def _merged(self, name: str, pieces: list[Piece]) -> Distribution:
        files = map(self.read, pieces)
        parts = (Distribution(file.array(name), file.array(f"{name}.users")) for file in files)
        return functools.reduce(lambda total, part: combined([total, part]), parts)
