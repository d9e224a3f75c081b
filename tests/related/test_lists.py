"""ease, fills, caps and users' recommendations."""

import random

import pytest

from tests.related import oracle
from tests.related.made_up import assert_same_rows, lists, random_rows

LAYOUTS = [{}, {"tasks": 5}]


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_ease_is_a_ridge_regression_and_another_measure_serves_the_rest(space, layout):
    rows = random_rows(str(layout), items=40, rows=500)
    by_item, blocked = oracle.vectors(rows), rows[0][1]
    allowed = {"top": 6, "listable": lambda item: item != blocked}
    weights = oracle.ease(by_item, most=15, penalty=7, shrink=2, **allowed)
    covered = {row[0] for row in weights}
    rest = oracle.related(by_item, "ochiai", 1, shrink=7, **allowed)
    expected = [(*row, "ease") for row in weights]
    expected += [(*row, "ochiai") for row in rest if row[0] not in covered]
    expected.sort(key=lambda row: row[0].encode())

    options = {"measure": "ease", "ease_items": 15, "ease_lambda": 7, "shrink": 2, "top": 6}
    actual = lists(space, rows, block=space.write("block.txt", blocked), **options, **layout)
    assert len(covered) == 15
    assert_same_rows([(*row[:4], row[5]) for row in actual], expected)


def test_ease_refuses_more_items_than_fit_the_memory(space):
    source = space.write("rows.tsv", random_rows(1, items=300, rows=2000))
    outcome = space.attempt("RelatedItems", source=source, measure="ease", memory="64K")
    assert outcome.status == 2
    assert "lower --ease-items" in outcome.error


@pytest.mark.parametrize("layout", [*LAYOUTS, {"memory": "64K"}], ids=str)
def test_a_fill_lengthens_short_lists_and_marks_its_rows(space, layout):
    rows = random_rows(2, items=60, rows=900)
    by_item = oracle.vectors(rows)
    first = [(*row, "correlation") for row in oracle.related(by_item, "correlation", 9, top=5)]
    fill = [(*row, "jaccard") for row in oracle.related(by_item, "jaccard", 1, top=5)]
    expected = oracle.filled(first, fill, 5)
    options = {"measure": "correlation", "min_common": 9, "top": 5, "fill": "jaccard"}
    actual = lists(space, rows, **options, **layout)
    assert_same_rows([(*row[:4], row[5]) for row in actual], expected)
    both = {row[0] for row in first} & {row[0] for row in expected if row[4] == "jaccard"}
    assert both


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_tags_fill_lists_even_for_items_that_nobody_rated(space, layout):
    rows, rng = random_rows(2, items=40, rows=900), random.Random(2)
    items = [*sorted({item for _, item, _ in rows})[5:], "brand new"]
    tagged = {(rng.randrange(9), rng.choice(items), f"tag {rng.randrange(12)}") for _ in range(300)}
    by_tag = oracle.vectors([(tag, item, 1) for _, item, tag in tagged], counts=True)
    first = oracle.related(oracle.vectors(rows), "correlation", 12, top=5)
    first = [(*row, "correlation") for row in first]
    fill = [(*row, "tags") for row in oracle.related(by_tag, "bm25", 1, top=5)]
    again = [(user, item, tag.upper()) for user, item, tag in sorted(tagged)[:50]]
    tags = space.write("tags.tsv", [("user", "item", "tag"), *sorted(tagged), *again])
    options = {"measure": "correlation", "min_common": 12, "top": 5, "fill": "tags", "tags": tags}
    actual = lists(space, rows, **options, **layout)
    assert_same_rows([(*row[:4], row[5]) for row in actual], oracle.filled(first, fill, 5))
    _, other, score, *_ = next(row for row in actual if row[0] == "brand new")
    explained = space.json("explain", space.out, "brand new", other)
    assert (explained["measure"], explained["score"]) == ("tags", score)
    assert "tags" in space.alsoliked("explain", space.out, "brand new", other).stdout


def test_a_cap_draws_the_same_items_in_any_order_and_layout(space):
    rows = [("heavy", f"i{n}", 1) for n in range(40)] + [("light", "a", 1), ("light", "b", 1)]
    results = []
    for number, layout in enumerate(LAYOUTS):
        random.Random(number).shuffle(rows)
        space.out = space.folder / str(number)
        results.append(
            lists(space, rows, measure="jaccard", min_common=1, max_user_items=6, **layout)
        )
    assert results[0] == results[1]
    assert len(results[0]) == 6 * 5 + 2


def test_too_many_pairs_are_refused_before_any_is_scored(space):
    source = space.write("rows.tsv", [("heavy", item, 1) for item in range(1000)])
    options = {"source": source, "measure": "jaccard", "min_common": 1, "max_pairs": 10_000}
    outcome = space.attempt("RelatedItems", **options)
    assert "499,500 pairs" in outcome.error
    assert "--max-user-items" in outcome.error
    assert "PairSimilarities" not in outcome.ran
    space.run("RelatedItems", **options, max_user_items=100)


@pytest.mark.parametrize("layout", [*LAYOUTS, {"memory": "64K"}], ids=str)
def test_recommendations_add_up_the_lists_of_a_users_items(space, layout):
    rows = random_rows(3, items=50, rows=500)
    by_item = oracle.vectors(rows)
    expected = oracle.recommended(by_item, oracle.related(by_item, "cosine", 2, top=7), 7)
    names = space.write("names.tsv", [(item, f"name of {item}") for item in by_item])
    actual = lists(space, rows, "RecommendItems", measure="cosine", top=7, names=names, **layout)
    assert_same_rows(actual, expected)
    assert space.tsv("recommended_items.tsv") == [
        [user, item, f"{score:.4f}", f"name of {item}"] for user, item, score in expected
    ]


def test_a_cap_does_not_make_seen_items_unseen(space):
    rows = random_rows(4, users=30, items=40, rows=900)
    picks = lists(space, rows, "RecommendItems", measure="jaccard", max_user_items=8)
    assert picks
    assert not {row[:2] for row in picks} & {row[:2] for row in rows}
