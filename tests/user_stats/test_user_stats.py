import random
import statistics
from collections import defaultdict

import numpy as np
import pytest

from mr.user_stats.distribution import combined, distribution_of
from tests.related import oracle
from tests.related.made_up import random_rows
from tests.support import real_data

FILES = ["user_stats.tsv", "user_stats_percentiles.tsv", "user_stats_histogram.tsv"]


def slow_stats(rows, **options):
    values = defaultdict(list)
    for vector in oracle.vectors(rows, **options).values():
        for user, value in vector.items():
            values[user].append(value)
    return [(user, len(values[user]), statistics.fmean(values[user])) for user in sorted(values)]


def assert_stats(space, expected):
    actual = space.parquet("user_stats.parquet")
    assert [row[:2] for row in actual] == [row[:2] for row in expected]
    assert [row[2] for row in actual] == pytest.approx([row[2] for row in expected], rel=1e-12)


def test_the_three_files(space):
    rows = [("b", "A", 1), ("b", "B", 2), ("b", "C", 2), ("007", "A", 0), ("7", "C", 4.5)]
    outcome = space.run("UserStats", source=space.write("rows.tsv", rows))
    assert space.tsv("user_stats.tsv") == [
        ["007", "1", "0.0000"],
        ["7", "1", "4.5000"],
        ["b", "3", "1.6667"],
    ]
    assert ["50", "1", "1.6667"] in space.tsv("user_stats_percentiles.tsv")
    bins = space.parquet("user_stats_histogram.parquet")
    assert bins[:3] == [("items", 1, 2, 2), ("items", 2, 3, 0), ("items", 3, 4, 1)]
    assert "1 to 3, median 1" in outcome.stdout


@pytest.mark.parametrize(
    ("values", "repeats", "timed"),
    [("stars", "latest", True), ("floats", "latest", False), ("plays", "sum", False)],
)
def test_any_order_and_layout_gives_the_slow_result(space, values, repeats, timed):
    rows = random_rows(values, values, users=150, rows=2000, timed=timed)
    published = set()
    for number, layout in enumerate([{}, {"tasks": 5}, {"memory": "512K"}]):
        random.Random(number).shuffle(rows)
        space.out = space.folder / str(number)
        space.run("UserStats", source=space.write("rows.tsv", rows), repeats=repeats, **layout)
        assert_stats(space, slow_stats(rows, counts=repeats == "sum"))
        published.add(tuple((space.out / name).read_bytes() for name in FILES))
    assert len(published) == 1


@pytest.mark.parametrize("seed", range(40))
def test_percentiles_and_histograms_agree_with_numpy(seed):
    rng = np.random.default_rng(seed)
    draw = rng.choice([rng.normal, rng.lognormal, rng.uniform])
    values = np.round(draw(0, rng.choice([0, 0.01, 1, 4]), rng.integers(1, 300)), 4)
    values *= rng.choice([1, -1, 1e20])
    distribution = combined(map(distribution_of, np.array_split(values, 3)))
    percents = [0, 25, 50, 75, 100]
    expected = np.percentile(values, percents, method="inverted_cdf")
    assert distribution.percentiles(percents).tolist() == expected.tolist()
    edges, counts = distribution.histogram(whole=False)
    assert counts.tolist() == np.histogram(values, edges)[0].tolist()
    assert (counts.sum(), counts[0] > 0, counts[-1] > 0) == (len(values), True, True)


def test_lastfm(space):
    source = real_data("lastfm-2k/user_artists.dat")
    space.run("UserStats", source=source)
    lines = (line.split("\t") for line in source.read_text().splitlines()[1:])
    expected = slow_stats([(user, artist, int(plays)) for user, artist, plays in lines])
    assert (len(expected), max(items for _, items, _ in expected)) == (1892, 50)
    assert_stats(space, expected)


@pytest.mark.cluster
def test_spark_gives_the_same_file(space, on_spark):
    source = space.write("plays.tsv", [("ann", "a", 1), ("ann", "b", 4), ("bob", "a", 2)])
    space.run("UserStats", source=source, out="inline")
    space.run("UserStats", source=source, **on_spark)
    assert space.tsv("user_stats.tsv") == space.tsv("user_stats.tsv", "inline") != []
