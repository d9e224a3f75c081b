import itertools
import math
import random

import numpy as np
import pytest

import alsoliked
from mr.related.measures import MEASURES
from tests.lookups.support import publish, publish_views
from tests.related.made_up import from_vectors, lists, random_rows


def assert_published_scores(space, published, sample=15):
    results, ranks = alsoliked.load(space.out), {}
    for _, rows in itertools.groupby(published, lambda row: row[0]):
        ranks |= {row: rank for rank, row in enumerate(rows, 1)}
    assert len(published) >= sample
    for row in random.Random(1).sample(published, sample):
        item, other, score, common, _, origin = row
        facts = results.explain(item, other)
        assert facts["score"] == pytest.approx(score, rel=1e-9)
        assert (facts["rank"], facts["common_users"]) == (ranks[row], common)
        assert (facts["measure"], facts["reasons"]) == (origin, [])


@pytest.mark.parametrize(
    ("measure", "values"),
    [
        (name, values)
        for name, measure in MEASURES.items()
        for values in (["halves", "floats"] if measure.uses_values else ["halves"])
    ],
)
def test_the_score_is_the_published_one(space, measure, values):
    rows = random_rows(3, values, users=80, rows=1500)
    options = {"measure": measure, "min_common": 4, "shrink": 3, "tasks": 3}
    assert_published_scores(space, lists(space, rows, **options))


@pytest.mark.parametrize(
    ("values", "options"),
    [
        ("offset", {"measure": "correlation", "min_common": 3}),
        ("tenths", {"measure": "cosine"}),
        ("plays", {"measure": "bm25", "scale": "log", "max_user_items": 6}),
        ("stars", {"measure": "pearson", "min_common": 5, "fill": "jaccard"}),
        ("stars", {"measure": "llr", "min_common": 6, "fill": "llr"}),
        ("stars", {"measure": "ease", "ease_items": 10, "fill": "cosine"}),
        ("stars", {"measure": "auto"}),
    ],
)
def test_with_further_options_too(space, values, options):
    assert_published_scores(space, lists(space, random_rows(4, values), **options))


def test_the_compiled_scores_equal_the_interpreted_ones(space, monkeypatch):
    monkeypatch.setattr("mr.related.one_item._WORTH_COMPILING", 0)
    assert_published_scores(space, lists(space, random_rows(5), measure="llr"))


def test_the_working_of_pearson(space):
    xs, ys = (1, 2, 3, 4, 5, 6, 7, 8), (2, 1, 4, 3, 6, 5, 8, 7)
    lists(space, from_vectors(A=xs, B=ys, C=[1] * 100), min_common=4)
    facts, r = space.json("explain", "out", "A", "B"), np.corrcoef(xs, ys)[0, 1]
    interval = [math.tanh(math.atanh(r) + z / math.sqrt(5)) for z in (-1.96, 1.96)]
    assert (facts["correlation"], facts["interval"]) == (pytest.approx(r), pytest.approx(interval))
    assert facts["score"] == pytest.approx(0.020349, abs=5e-7)
    assert space.alsoliked("explain", "out", "A", "B").stdout.splitlines() == [
        "B is number 1 in the list of A.",
        "  common users          8  of 8 and 8, among 100 in all",
        "  correlation      0.9048  over the common users",
        "  lower bound      0.5521  of the 95% interval, 0.5521 to 0.9828",
        "  shrinkage        0.0369  (8 / 28)^2 * ln 8 / ln 100",
        "  score            0.0203  lower bound * shrinkage",
    ]


def codes(facts):
    return [reason["code"] for reason in facts["reasons"]]


def test_each_reason(space):
    rising = (1, 2, 3, 4, 5, 6)
    others = {"flat": [0.7] * 6, "falling": rising[::-1], "loose": (2, 1, 6, 3, 5, 4)}
    rows = from_vectors(A=rising, B=rising, C=rising, few=rising[:4], pair=(1, 2), **others)
    rows += [("stranger", "far", 1), *from_vectors(banned=rising, unknown=rising)]
    allowed = [[item] for item in sorted({row[1] for row in rows} - {"unknown"})]
    files = {"block": space.write("block", "banned\n"), "allow": space.write("allow", allowed)}
    lists(space, rows, min_common=5, top=1, **files)
    expected = {
        "A": (["itself"], ""),
        "B": ([], ""),
        "C": (["below_top"], "--top 2"),
        "far": (["no_common_users"], ""),
        "few": (["too_few_common_users"], "--min-common 4 --top 3"),
        "pair": (["too_few_common_users"], "--measure ochiai --min-common 2 --top 7"),
        "flat": (["constant"], "--measure ochiai --min-common 5 --top 4"),
        "falling": (["not_positive"], "--measure ochiai --min-common 5 --top 3"),
        "loose": (["uncertain"], "--measure correlation --min-common 5 --top 3"),
        "banned": (["block", "below_top"], "--top 3"),
        "unknown": (["allow", "below_top"], "--top 3"),
    }
    answers = {other: space.json("explain", "out", "A", other) for other in expected}
    assert {o: (codes(a), " ".join(a["options"])) for o, a in answers.items()} == expected
    assert (answers["falling"]["correlation"], answers["C"]["rank"]) == (-1, 2)
    for other in expected:
        assert space.alsoliked("explain", "out", "A", other).status == 0


@pytest.mark.parametrize(
    "options",
    [
        {"measure": "pearson", "min_common": 6},
        {"measure": "llr", "min_common": 4, "shrink": 2},
        {"measure": "correlation", "min_common": 7, "fill": "cosine"},
    ],
)
def test_the_advised_options_list_the_pair_in_last_place(space, options):
    rows, options = random_rows(6), options | {"top": 3}
    listed = {row[:2] for row in lists(space, rows, **options)}
    results, items = alsoliked.load(space.out), sorted({row[1] for row in rows})
    unlisted = [pair for pair in itertools.permutations(items, 2) if pair not in listed]
    answers = {pair: results.explain(*pair) for pair in random.Random(1).sample(unlisted, 40)}
    assert all(facts["reasons"] and not facts["listed"] for facts in answers.values())
    kinds = {tuple(codes(facts)): pair for pair, facts in answers.items() if facts["options"]}
    assert len(kinds) >= 3
    for item, other in kinds.values():
        words = answers[item, other]["options"]
        advice = {f[2:].replace("-", "_"): v for f, v in zip(words[::2], words[1::2], strict=True)}
        again = lists(space, rows, **options | advice)
        theirs = [row[1] for row in again if row[0] == item]
        assert other in theirs
        assert "top" not in advice or theirs.index(other) + 1 == int(advice["top"])


def test_ease_says_what_it_does_not_weigh(space):
    publish(space, measure="ease", ease_items=3, ease_lambda=1, top=1)
    facts = space.json("explain", "out", "the cure", "sigur ros")
    assert (codes(facts), facts["options"]) == (["outside_ease"], ["--ease-items", "4"])
    assert codes(space.json("explain", "out", "1", "4")) == ["below_top"]
    assert space.json("explain", "out", "3", "2")["measure"] == "ochiai"


def test_pages(space):
    publish_views(space, ["ab", "ab", "ac", "c"], min_common=1)
    listed, unlisted = (space.json("explain", "out", "/a", page) for page in ("/b", "/c"))
    assert (listed["score"], listed["lift"], listed["rank"]) == (2 / 3, 4 / 3, 1)
    assert (codes(unlisted), unlisted["lift"], unlisted["options"]) == (["by_chance"], 2 / 3, [])
    assert "common visitors" in space.alsoliked("explain", "out", "/a", "/c").stdout
