import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.cluster import KMeans

from mr.kmeans import start
from mr.kmeans.lloyd import IterationJob
from tests.support import real_data


def clouds(seed, count=600, dimensions=2, spread=3):
    rng = np.random.default_rng(seed)
    middles = rng.normal(0, spread, (5, dimensions))
    return middles[rng.integers(5, size=count)] + rng.normal(size=(count, dimensions))


def result(space, name):
    """The clusters and the coordinates, which the two files must give alike."""
    rows = np.array(space.tsv(f"kmeans_{name}.tsv"), float)
    assert rows.tolist() == [list(row) for row in space.parquet(f"kmeans_{name}.parquet")]
    return rows[:, 0].astype(int), rows[:, 1:]


def assert_equals_scikit_learn(space, outcome, points, **options):
    first = result(space, "start")[1]
    theirs = KMeans(len(first), init=first, n_init=1, tol=0, **options).fit(points)
    labels, written = result(space, "points")
    assert written.tolist() == points.tolist()
    assert labels.tolist() == theirs.labels_.tolist()
    assert result(space, "centres")[1] == pytest.approx(theirs.cluster_centers_, abs=1e-9)
    assert f"iterations {theirs.n_iter_}," in outcome.stdout
    inertia = outcome.stdout.partition("inertia")[2].split()[0]
    assert float(inertia.replace(",", "")) == pytest.approx(theirs.inertia_)


@pytest.mark.parametrize(
    ("dimensions", "k", "layout"),
    [(1, 3, {}), (2, 1, {}), (7, 6, {"tasks": 3}), (300, 4, {}), (4, 5, {"memory": "64K"})],
    ids=str,
)
def test_it_equals_scikit_learn_from_the_same_start(space, dimensions, k, layout):
    points = clouds(k, 300, dimensions).round(3 if k % 2 else 20)
    outcome = space.run("KMeans", source=space.write("points.tsv", points), k=k, **layout)
    assert_equals_scikit_learn(space, outcome, points)
    assert (space.out / "kmeans.svg").exists() == (dimensions == 2)


def test_the_start_depends_on_the_seed_but_not_on_order_or_layout(space, monkeypatch):
    monkeypatch.setattr(start, "_SAMPLE_POINTS", 50)
    points, found = clouds(1).round(1), []
    for number, options in enumerate([{}, {"tasks": 4}, {"memory": "1M"}, {"seed": 0}]):
        np.random.default_rng(number).shuffle(points)
        space.out = space.folder / str(number)
        space.run("KMeans", source=space.write("points.tsv", points), k=4, **options)
        found.append((result(space, "start")[1].tolist(), result(space, "centres")[1]))
    for first, centres in found[1:3]:
        assert (first, centres) == (found[0][0], pytest.approx(found[0][1], abs=1e-12))
    assert found[3][0] != found[0][0]


def test_a_small_far_group_is_found_though_the_start_samples(space, monkeypatch):
    monkeypatch.setattr(start, "_SAMPLE_POINTS", 50)
    points = np.concatenate([clouds(1, 5000), [[1e4, 1e4]]])
    space.run("KMeans", source=space.write("points.tsv", points), k=2, max_iterations=1)
    assert [1e4, 1e4] in result(space, "start")[1].tolist()


def test_points_far_from_the_origin(space):
    rows = [(1e12 + x, 0) for x in (0, 1, 10, 11)]
    space.run("KMeans", source=space.write("points.tsv", rows), k=2)
    assert sorted(result(space, "centres")[1][:, 0] - 1e12) == [0.5, 10.5]


@pytest.mark.parametrize("layout", [{}, {"tasks": 3}], ids=str)
def test_an_empty_cluster_takes_the_farthest_point(space, layout):
    points, first = clouds(2), space.write("start.tsv", [(0, 0), (1, 1), (1000, 1000)])
    outcome = space.run("KMeans", source=space.write("points.tsv", points), start=first, **layout)
    assert_equals_scikit_learn(space, outcome, points)
    assert set(result(space, "points")[0]) == {0, 1, 2}


def test_a_start_with_more_centres_than_distinct_points_ends(space):
    first = space.write("start.tsv", [(0,), (5,), (9,)])
    outcome = space.run("KMeans", source=space.write("points.tsv", "1\n1\n4\n"), start=first)
    assert "stopped moving" in outcome.stdout
    assert set(result(space, "centres")[1].ravel()) >= {1, 4}


def test_yesterdays_centres_are_a_start(space):
    source = space.write("points.tsv", clouds(3))
    space.run("KMeans", source=source, k=4)
    centres = (space.out / "kmeans_centres.tsv").read_text()
    outcome = space.run("KMeans", source=source, start=space.write("start.tsv", centres))
    assert "iterations 1," in outcome.stdout
    assert (space.out / "kmeans_centres.tsv").read_text() == centres


def test_a_result_in_parquet_is_a_source(space):
    space.run("KMeans", source=space.write("points.tsv", clouds(3)), k=4)
    source = space.write("points.parquet", (space.out / "kmeans_points.parquet").read_bytes())
    assert "left out: cluster" in space.run("KMeans", source=source, k=4, out="again").stdout
    assert space.tsv("kmeans_points.tsv", "again") == space.tsv("kmeans_points.tsv")


def test_the_limits_on_iterations(space):
    points = clouds(4, spread=1)
    source = space.write("points.tsv", points)
    outcome = space.run("KMeans", source=source, max_iterations=2)
    assert "until --max-iterations" in outcome.stdout
    assert_equals_scikit_learn(space, outcome, points, max_iter=2)
    assert "1, until --tolerance" in space.run("KMeans", source=source, tolerance=50).stdout


@pytest.mark.parametrize("damaged", [False, True])
def test_a_failed_run_goes_on_after_its_last_iteration(space, monkeypatch, damaged):
    points, begun, reduce = clouds(4, spread=1), [], IterationJob.reduce_key

    def fail_the_fourth(job, key, values):
        begun.append(job.latest.counters.get("iterations", 0) + 1)
        if len(begun) == 4:
            raise OSError(28, "No space left on device")
        return reduce(job, key, values)

    monkeypatch.setattr(IterationJob, "reduce_key", fail_the_fourth)
    source = space.write("points.tsv", points)
    assert "No space left" in space.attempt("KMeans", source=source, k=3).error
    for path in space.out.glob("**/Iterations/**/*-centres") if damaged else ():
        path.write_bytes(b"")
    outcome = space.run("KMeans", source=source, k=3)
    assert begun[:6] == [1, 2, 3, 4, *([1, 2] if damaged else [4, 5])]
    assert outcome.ran == ["Iterations", "Clusters"]
    assert_equals_scikit_learn(space, outcome, points)
    assert space.run("KMeans", source=source, k=3).ran == []


def test_files_keep_their_order_and_rows_their_ids(space):
    space.write("in/a.csv", 'name,x,id,kind\n"Doe, J",1,007,cat\nB,2,7,dog\n')
    space.write("in/b.tsv", "x\tname\n9\tC\n")
    outcome = space.run("KMeans", source="in", k=1, id="name")
    assert "1: x; left out: id, kind" in outcome.stdout
    assert space.tsv("kmeans_points.tsv") == [
        ["0", "1", "Doe, J"],
        ["0", "2", "B"],
        ["0", "9", "C"],
    ]


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (["1 2\n1 2\n3 4\n"], {"k": 3}, "at most 2 of the points differ"),
        (["1 2\n"], {"k": 10**15}, "at most 1 of the points differ"),
        (["1 2\n3 4\n", "1 2 3\n"], {}, "dimensions differ: "),
        (["x y\n3 4\n", "y x\n1 2\n"], {}, "names differ: "),
        (["x,y\n1,2\n3,NaN\n"], {}, "line 3: a coordinate is not a number"),
        (["x,y\n1,2\n"], {"columns": "x,z"}, "--columns names 'z', and the columns are x, y"),
        (["some words\nand more\n"], {}, "line 1: a coordinate is not a number"),
        (["id,label\n1,2\n"], {}, "no column holds coordinates"),
        (["x;y\n1.500;2\n"], {}, "--decimal"),
        (["x,y\n"], {}, "There are no rows"),
        (["1 2\n3 4\n"], {"start": "1 2 3\n"}, "--start needs 1 with 2"),
        (["1 2\n3 4\n"], {"start": "x y\n1 2\n3 ?\n"}, "line 3: a coordinate is not a number"),
    ],
)
def test_a_fault_is_named(space, files, options, message):
    for number, content in enumerate(files):
        space.write(f"in/{number}.txt", content)
    if "start" in options:
        options = {"start": space.write("start.txt", options["start"])}
    assert message in space.attempt("KMeans", source="in", **options).error


def test_the_plot_shows_each_cluster_and_keeps_names_as_text(space):
    rows = [("<script>a\x01", "b&c"), *clouds(5, 5000)]
    space.run("KMeans", source=space.write("points.tsv", rows), k=3)
    plot = ElementTree.parse(space.out / "kmeans.svg").getroot()
    assert {"<script>a ", "b&c"} < {text.text for text in plot.findall(".//{*}text")}
    dots = [len(group) for group in plot.findall(".//{*}g[@fill]")]
    shares = np.bincount(result(space, "points")[0]) / 5000
    assert (sum(dots), np.divide(dots, 4000)) == (4000, pytest.approx(shares, abs=0.02))


def test_the_made_up_sample(space):
    space.run("KMeans", out=None)
    assert len(space.tsv("kmeans_centres.tsv", "alsoliked-demo")) == 8


def test_movielens_ratings_by_time(space):
    source = real_data("ml-latest-small/ratings.csv")
    outcome = space.run("KMeans", source=source, k=3)
    assert "2: rating, timestamp; left out: userId, movieId" in outcome.stdout
    points = np.array([row[2:] for row in csv.reader(source.read_text().splitlines()[1:])], float)
    theirs = KMeans(3, init=result(space, "start")[1], n_init=1, tol=0).fit(points)
    assert result(space, "points")[0].tolist() == theirs.labels_.tolist()
    assert result(space, "centres")[1] == pytest.approx(theirs.cluster_centers_, rel=1e-9)


@pytest.mark.cluster
def test_spark_gives_the_same_clusters(space, on_spark):
    options = {"source": space.write("points.tsv", clouds(6)), "k": 4, "max_iterations": 2}
    space.run("KMeans", out="inline", **options)
    space.run("KMeans", **options, **on_spark)
    for name in ("kmeans_start.tsv", "kmeans_points.tsv"):
        assert space.tsv(name) == space.tsv(name, "inline")
    inline = np.array(space.tsv("kmeans_centres.tsv", "inline"), float)
    assert result(space, "centres")[1] == pytest.approx(inline[:, 1:], abs=1e-12)
