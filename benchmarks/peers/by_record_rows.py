"""Textbook mrjob jobs on rows: python -m benchmarks.peers.by_record_rows JOB FILE"""

import heapq
import itertools
import math
import re
import sys

from mrjob.job import MRJob
from mrjob.step import MRStep

LINE = re.compile(r'(\S+) \S+ (\S+) \[.*?\] "GET (\S+).*?" (?:2\d\d|304) \S+ ".*?" "(.*)"')
ASSET = re.compile(r"\.(jpg|png|gif|js|css)($|\?)")
TRACKING = re.compile(r"&(utm_\w+|gclid)=[^&]*")


class AlsoViewed(MRJob):
    """Ranks by common visitors. Lift would take it one more step."""

    def steps(self):
        return [
            MRStep(mapper=self.views, reducer=self.pairs),
            MRStep(reducer=self.count),
            MRStep(reducer=self.top),
        ]

    def views(self, _, line):
        if view := LINE.match(line):
            host, user, target, agent = view.groups()
            if not ASSET.search(target) and "bot" not in agent:
                yield (host + agent if user == "-" else user), TRACKING.sub("", target)

    def pairs(self, _, pages):
        for pair in itertools.product(set(pages), repeat=2):
            yield pair, 1

    def count(self, pair, ones):
        if (common := sum(ones)) >= 2:
            yield pair[0], (common, pair[1])

    def top(self, page, others):
        best = heapq.nlargest(26, others)
        yield page, [(other, common / best[0][0]) for common, other in best if other != page]


class UserStats(MRJob):
    def mapper(self, _, line):
        user, _, value = line.split()
        yield user, (1, float(value))

    def combiner(self, user, totals):
        yield user, [sum(column) for column in zip(*totals, strict=True)]

    def reducer(self, user, totals):
        ((_, (items, total)),) = self.combiner(user, totals)
        yield user, (items, total / items)


class KMeansIteration(MRJob):
    """The first points are the centres. Each mapper keeps its sums, so little is shuffled."""

    def configure_args(self):
        super().configure_args()
        self.add_passthru_arg("--k", type=int)

    def mapper_init(self):
        self.centres, self.totals = [], {}

    def mapper(self, _, line):
        point = [float(cell) for cell in line.split(",")]
        if len(self.centres) < self.options.k:
            self.centres.append(point)
        cluster = min(range(len(self.centres)), key=lambda at: math.dist(point, self.centres[at]))
        before = self.totals.get(cluster, itertools.repeat(0))
        self.totals[cluster] = [a + b for a, b in zip([1, *point], before, strict=False)]

    def mapper_final(self):
        yield from self.totals.items()

    def reducer(self, cluster, totals):
        size, *sums = map(sum, zip(*totals, strict=True))
        yield cluster, [total / size for total in sums]


if __name__ == "__main__":
    globals()[sys.argv.pop(1)].run()
