"""Small inputs that trip recommenders, with answers worked out by hand or by other libraries."""

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import csv

from tests.related.made_up import from_vectors, lists, random_rows

PLAIN = {"measure": "correlation", "min_common": 3}


def scores(rows):
    return {(item, other): pytest.approx(score, abs=1e-6) for item, other, score, *_ in rows}


def write_columns(path, *columns):
    options = csv.WriteOptions(include_header=False, delimiter="\t")
    csv.write_csv(pa.table(list(columns), names=list("abc")), path, options)
    return path


def test_the_worked_pearson_score(space):
    rows = from_vectors(A=range(1, 9), B=(2, 1, 4, 3, 6, 5, 8, 7), C=[1] * 100)
    assert scores(lists(space, rows, min_common=4)) == {("A", "B"): 0.020349, ("B", "A"): 0.020349}


@pytest.mark.parametrize(
    ("measure", "a", "b", "expected"),
    [
        ("correlation", (1, 2, 3), (2, 5, 6), 0.9607689228),  # Mahout
        ("correlation", (1, 0, -2), (4, 5, 3), 0.6546537),  # Spark
        ("cosine", (1, 2, 1), (1, 2, 5), 0.745355993),  # LensKit
        ("correlation", (1e9 + 1, 1e9 + 2, 1e9 + 3), (1, 2, 3), 1),
        ("correlation", (1e9 + 1, 1e9 + 2, 1e9 + 3, 0), (1, 2, 3), 1),
        ("correlation", (1, 2, 3, 5), (1, 2, 3), 1),
    ],
)
def test_known_values(space, measure, a, b, expected):
    rows = lists(space, from_vectors(A=a, B=b), measure=measure, min_common=3)
    assert scores(rows)["A", "B"] == expected


def test_mahouts_jaccard(space):
    baskets = ["13", "23", "12", "123", "2", "12"]
    rows = [(user, item, 1) for user, basket in enumerate(baskets) for item in basket]
    found = scores(lists(space, rows, measure="jaccard", min_common=1))
    assert (found["1", "2"], found["1", "3"]) == (0.5, 0.4)


@pytest.mark.parametrize(
    ("both", "only_a", "neither", "expected"), [(1, 0, 1, 2.772589), (5, 1995, 100_000, 39.33052)]
)
def test_mahouts_log_likelihood_ratio(space, both, only_a, neither, expected):
    rows = from_vectors(A=[1] * (both + only_a), B=[1] * both)
    rows += [(f"other{user}", "C", 1) for user in range(neither)]
    (_, _, score, *_), _ = lists(space, rows, measure="llr", min_common=1)
    assert score == pytest.approx(expected, rel=1e-6)


def test_ids_are_opaque_even_if_the_odd_ones_come_last(space):
    ids = ["7", "007", "7.0", "NA", "null", "Björk", "AC/DC", "Earth, Wind & Fire", "9" * 20]
    rows = [(user, 1000 + user, 1) for user in range(50_000)]
    rows += from_vectors(**dict.fromkeys(ids, (1, 2, 3)))
    found = lists(space, rows, tasks=3, **PLAIN)
    in_order = sorted(ids, key=str.encode)
    assert [row[:2] for row in found] == [(a, b) for a in in_order for b in in_order if a != b]
    assert {(row[1], row[4]) for row in space.tsv("related_items.tsv")} == {(i, i) for i in ids}


@pytest.mark.parametrize("order", [1, -1])
def test_the_latest_rating_wins(space, order):
    rows = [("u1", "A", 1, 10), ("u1", "A", 5, 20), ("u2", "A", 2, 10), ("u3", "A", 3, 10)]
    rows += [(*row, 10) for row in from_vectors(B=(1, 2, 3), MinusB=(-1, -2, -3))]
    found = lists(space, rows[::order], **PLAIN)
    assert scores(found) == {("A", "MinusB"): 0.654654, ("MinusB", "A"): 0.654654}
    assert found[0][3] == 3


@pytest.mark.parametrize(("value", "count"), [(0.7, 5), (1.1, 7), (0.12345678901234568, 6)])
def test_a_constant_item_has_no_pair(space, value, count):
    rising = range(1, count + 1)
    rows = from_vectors(A=[value] * count, B=rising, C=[-n for n in rising], D=rising)
    rows += [("u1", "A", value)] * 2  # the mean of three is still the same
    assert scores(lists(space, rows, **PLAIN)) == {("B", "D"): 1, ("D", "B"): 1}


def test_zero_is_a_rating_and_pairs_span_files(space):
    vectors = from_vectors(A=(1, 2, 3), B=(1, 2, 3), MinusB=(-1, -2, -3))
    space.write("days/1.tsv", [*vectors, ("u4", "A", 4)])
    space.write("days/2.tsv", [("u4", "B", 0), ("u4", "MinusB", 0)])
    space.run("RelatedItems", source="days", **PLAIN)
    assert scores(space.parquet("related_items.parquet")) == {
        ("A", "MinusB"): 0.2,
        ("MinusB", "A"): 0.2,
    }


def test_three_million_common_users_do_not_overflow(space):
    rng, users = np.random.default_rng(0), np.arange(3_000_000)
    x = rng.integers(100, 128, len(users))
    y = np.where(rng.random(len(users)) < 0.01, 0, x)
    columns = np.tile(users, 2), np.repeat([1, 2], len(users)), np.concatenate([x, y])
    space.run("RelatedItems", source=write_columns(space.folder / "big.tsv", *columns), **PLAIN)
    _, _, score, common, *_ = space.parquet("related_items.parquet")[0]
    assert (score, common) == (pytest.approx(np.corrcoef(x, y)[0, 1], abs=1e-9), len(users))


def test_four_billion_plays_do_not_overflow(space):
    rows = [*from_vectors(A=(4_000_000_000, 1, 3), B=(23, 1, 2)), ("u1", "A", 4_000_000_000)]
    rows = [(user, item, 2.8 ** (v - 1) if item == "B" else v) for user, item, v in rows]
    assert scores(lists(space, rows, "RelatedArtists", **PLAIN))["A", "B"] == 1  # (23, 1, 2) both


def test_no_play_is_no_row_and_a_fraction_of_one_is_one(space):
    rows = from_vectors(A=(0.5, 1, 3, 0), B=(1, 1, 3, 9))
    found = lists(space, rows, "RelatedArtists", **PLAIN)
    assert found[0][:4] == ("A", "B", 1.0, 3)


@pytest.mark.parametrize(("order", "runner"), [(1, "inline"), (-1, "inline"), (-1, "local")])
def test_a_tie_goes_to_the_smaller_id(space, order, runner):
    rows = [(other, item, 1) for other in (1, 2, 3) for item in (0, other)][::order]
    found = lists(space, rows, measure="probability", min_common=1, top=1, runner=runner)
    assert found[0][:2] == ("0", "1")


def test_the_top_k_is_a_prefix_of_the_top_k_plus_one(space):
    rows, shorter = random_rows(5, rows=300), []
    for top in range(1, 5):
        longer = lists(space, rows, measure="jaccard", min_common=1, top=top)
        places = [sum(r[0] == row[0] for r in longer[:at]) for at, row in enumerate(longer)]
        assert [
            row for row, place in zip(longer, places, strict=True) if place < top - 1
        ] == shorter
        shorter = longer


@pytest.mark.parametrize(("option", "ids"), [("block", "B\n"), ("allow", "C\nD\nE\n")])
def test_lists_are_filtered_before_the_cut(space, option, ids):
    rows = from_vectors(A=[1] * 9, B=[1] * 8, C=[1] * 7, D=[1] * 6, E=[1] * 5)
    found = lists(space, rows, measure="jaccard", top=2, **{option: space.write("ids.txt", ids)})
    assert [other for item, other, *_ in found if item == "A"] == ["C", "D"]
    assert [other for item, other, *_ in found if item == "B"] != []


def test_pearson_on_equal_values_names_a_measure_that_works(space):
    source = space.write("clicks.tsv", from_vectors(A=[1] * 30, B=[1] * 30))
    message = space.attempt("RelatedItems", source=source).error
    assert "Every value is 1" in message
    space.run("RelatedItems", source=source, measure=message.split("--measure ")[1].split(",")[0])


def test_no_pair_at_all_publishes_nothing(space):
    outcome = space.attempt("RelatedItems", source=space.write("two.txt", "u1 A 5\nu2 B 3\n"))
    assert "enough common users" in outcome.error
    assert "--min-common" in outcome.error
    assert [path.name for path in space.out.iterdir()] == ["_alsoliked"]


def test_a_huge_top_costs_nothing(space):
    rows = from_vectors(A=(1, 2, 3), B=(1, 2, 4), C=(1, 3, 4))
    assert len(lists(space, rows, top=10**9, **PLAIN)) == 6


def test_memory_does_not_grow_with_items_squared(space):
    """Even the lists of 100,000 items at --top 100000 would take 160 GB."""
    at = np.arange(300_000)
    columns = at // 2, at // 6 * 2 + at % 2, at // 2 % 3
    source = write_columns(space.folder / "pairs.tsv", *columns)
    space.run("RelatedItems", source=source, top=100_000, memory="400M", **PLAIN)
    found = space.parquet("related_items.parquet")
    assert len(found) == 100_000
    assert all(int(item) ^ 1 == int(other) for item, other, *_ in found)


def test_one_user_with_200_000_items(space):
    ordinary = random_rows(3, repeats=False)
    rows = ordinary + [("bot", f"x{item}", item % 5) for item in range(200_000)]
    assert lists(space, rows, **PLAIN) == lists(space, ordinary, **PLAIN)


def test_an_item_without_a_name_shows_its_id(space):
    names = space.write("names.tsv", [("A", '"Weird" Al'), ("Z", "Unused")])
    lists(space, from_vectors(A=(1, 2, 3), B=(1, 2, 3)), names=names, **PLAIN)
    assert space.tsv("related_items.tsv") == [
        ["A", "A", "1", "0", '"Weird" Al'],
        ["A", "B", "1.0000", "3", "B"],
        ["B", "B", "1", "0", "B"],
        ["B", "A", "1.0000", "3", '"Weird" Al'],
    ]
