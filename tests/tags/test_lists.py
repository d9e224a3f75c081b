import random

import pytest

from tests.support import real_data
from tests.tags.made_up import (
    REAL,
    TOY,
    assert_lists,
    published,
    random_site,
    real_rows,
    recommend,
    result_files,
)
from tests.tags.oracle import MEASURES, Site


@pytest.mark.parametrize(
    ("seed", "shape", "options"),
    [
        (1, {}, {}),
        (2, {"tags": 3}, {"top": 4}),
        (3, {"users": 150, "tags": 200, "rows": 2000}, {"top": 7, "tasks": 3}),
        (4, {"users": 33, "items": 300, "rows": 1500}, {"top": 1, "memory": "300K"}),
        (5, {"items": 900, "tags": 900, "rows": 600, "skew": 0}, {"top": 3, "tasks": 4}),
    ],
)
def test_lists_equal_the_slow_ones(space, seed, shape, options):
    rows = random_site(seed, **shape)
    recommend(space, rows, **options)
    assert_lists(space, Site(rows).lists(options.get("top", 25)))


@pytest.mark.parametrize(("k1", "b"), [(0, 0.75), (1.2, 0), (9, 1)])
def test_bm25_takes_its_shape_from_the_options(space, k1, b):
    rows, measures = random_site(6), ["bm25_u", "bm25_i", "cos_bm25"]
    recommend(space, rows, bm25_k1=k1, bm25_b=b, measures=",".join(measures))
    expected = Site(rows, k1, b).lists()
    assert_lists(space, {measure: expected[measure] for measure in measures})


@pytest.mark.parametrize("name", REAL)
def test_sampled_users_of_real_data(space, name):
    site = Site(real_rows(name))
    by_size = sorted(site.users.tf, key=lambda user: (len(site.users.tf[user]), user))
    users = {by_size[0], by_size[-1], *random.Random(1).sample(by_size, 3)}
    space.run("TagRecommendations", source=real_data(REAL[name]))
    assert_lists(space, site.lists(users=users), users)


def test_bytes_do_not_depend_on_order_repeats_or_layout(space):
    rows = random_site(7, users=200, rows=3000)
    recommend(space, rows)
    shuffled = random.Random(7).sample(rows + rows[:500], len(rows) + 500)
    for day in range(3):
        space.write(f"days/{day}.tsv", shuffled[day::3])
    other = space.folder / "other"
    space.run("TagRecommendations", source="days", out=other, tasks=2, memory="400K")
    assert result_files(other) == result_files(space.out)


def test_the_file_has_names_and_six_decimals(space):
    names = space.write("names.tsv", [("i3", 'The "third"')])
    recommend(space, TOY, names=names, top=1_000_000_000)
    assert space.tsv("tag_recommendations/cos_tf.tsv") == [
        ["u1", "i3", "0.200000", 'The "third"'],
        ["u2", "i2", "0.500000", "i2"],
        ["u3", "i1", "0.365148", "i1"],
    ]


def test_a_tag_that_everyone_has_weighs_nothing(space):
    recommend(space, [("u1", "i1", "all"), ("u2", "i2", "all")])
    sizes = {measure: len(published(space, measure)) for measure in MEASURES}
    assert sizes == dict.fromkeys(MEASURES, 0) | {"tf_u": 2, "tf_i": 2, "cos_tf": 2}


def test_nothing_to_recommend_is_held_back(space):
    outcome = space.attempt("TagRecommendations", source=space.write("one.tsv", [("u", "i", "t")]))
    assert outcome.status == 5
    assert "empty" in outcome.error
    assert not (space.out / "tag_recommendations").exists()


def test_separate_pairs_do_not_cost_users_times_items(space):
    rows = [(f"u{n}", f"i{n}", f"t{n // 2}") for n in range(100_000)]
    recommend(space, rows, measures="cos_tf")
    expected = sorted((f"u{n}", f"i{n ^ 1}", 1, f"i{n ^ 1}") for n in range(100_000))
    assert published(space, "cos_tf") == expected
