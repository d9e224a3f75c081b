from collections import Counter

import pytest

from mr.arrays import ArrayFile
from mr.store import locate
from tests.support import real_data
from tests.tags import oracle
from tests.tags.made_up import REAL, random_site


def evaluate(space, rows, **options):
    return space.run("EvaluateTags", source=space.write("rows.tsv", rows), **options)


def figures(space):
    return {row[:2]: row[2] for row in space.parquet("tag_evaluation.parquet")}


def held_out(space):
    """The (user, item) pairs of each fold, from the stored steps."""
    steps = {manifest.step: manifest for manifest in space.manifests("EvaluateTags")}

    def files(step, name):
        root = locate(str(space.out / "_alsoliked/EvaluateTags/steps"))
        return [ArrayFile(root / piece.path) for piece in steps[step].pieces_named(name)]

    items = files("TaggedItems", "items")[0].texts("ids").to_pylist()
    users = [file.texts("ids").to_pylist() for file in files("DistinctAssignments", "users")]
    return [
        {
            (ids[user], items[item])
            for ids, held in zip(
                users, files(f"TrainingAssignments (fold {n})", "held"), strict=True
            )
            for user, item in zip(held.array("users"), held.array("items"), strict=True)
        }
        for n in range(1, 6)
    ]


@pytest.mark.parametrize(("seed", "tags", "options"), [(1, 25, {}), (2, 4, {"tasks": 3})])
def test_figures_equal_the_slow_ones(space, seed, tags, options):
    rows = random_site(seed, tags=tags, items=200, rows=1200)
    evaluate(space, rows, bm25_k1=1.2, **options)
    folds = held_out(space)
    assert figures(space) == pytest.approx(oracle.evaluation(rows, folds, k1=1.2), abs=1e-10)

    pairs = {row[:2] for row in rows}
    sizes = Counter(user for user, _ in pairs)
    dealt = sorted(pair for fold in folds for pair in fold)
    assert dealt == sorted(pair for pair in pairs if sizes[pair[0]] > 1)
    for fold in folds:
        held = Counter(user for user, _ in fold)
        assert all(abs(held[user] - size / 5) < 1 for user, size in sizes.items())


def test_held_out_rows_do_not_reach_item_profiles(space):
    """Only a user's own held-out row could tie an item to that user's private tag."""
    rows = [(f"u{u}", f"i{(u + step) % 20}", f"t{u}") for u in range(20) for step in range(5)]
    evaluate(space, rows)
    found = figures(space)
    assert found["popular", "map"] > 0
    assert {value for (measure, _), value in found.items() if measure != "popular"} == {0}


def test_folds_follow_the_seed_and_not_the_layout(space):
    rows = random_site(3)
    evaluate(space, rows, measures="tf_i")
    first = figures(space)
    space.out = space.folder / "other"
    evaluate(space, rows[::-1], measures="tf_i", tasks=2)
    assert figures(space) == first
    evaluate(space, rows, measures="tf_i", seed=2)
    assert figures(space) != first


def test_lastfm_gives_the_known_precision_as_a_table_and_a_chart(space):
    outcome = space.run("EvaluateTags", source=real_data(REAL["lastfm"]))
    known = {"tf_u": 0.048, "bm25_u": 0.048, "cos_tf": 0.034, "cos_tfidf": 0.036, "cos_bm25": 0.04}
    found = figures(space)
    assert {measure: found[measure, "p@10"] for measure in known} == pytest.approx(known, abs=0.01)
    chart = (space.out / "tag_evaluation.svg").read_text()
    for measure in [*oracle.MEASURES, "popular"]:
        assert f">{measure}<" in chart
        assert f"{found[measure, 'ndcg']:.4f}" in outcome.stdout


def test_users_of_one_item_each_cannot_be_judged(space):
    source = space.write("rows.tsv", [("u1", "i1", "a"), ("u2", "i2", "a")])
    outcome = space.attempt("EvaluateTags", source=source, measures="tf_u")
    assert "No user has tagged two items" in outcome.error
