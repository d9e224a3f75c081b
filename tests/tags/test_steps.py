import re

import pytest

from tasks import tags
from tests.support import ROOT
from tests.tags.made_up import TOY, recommend

READING = {"ParseAssignments", "TaggedItems", "TagVocabulary", "DistinctAssignments"}


def test_the_seventeen_are_tasks_with_their_documented_numbers(space):
    page = (ROOT / "docs" / "tags.md").read_text()
    documented = re.findall(r"^\| (\d+) \| `(\w+)` \|", page, re.MULTILINE)
    assert [int(number) for number, _ in documented] == list(range(1, 18))
    for number, name in documented:
        assert getattr(tags, name).__doc__.startswith(f"{number}: ")
    expected = sorted([*READING, *(name for _, name in documented), "NamedLists"])
    assert sorted(recommend(space, TOY).ran) == expected
    stored = [m.step for m in space.manifests("TagRecommendations") if any(m.pieces())]
    assert sorted(stored) == expected


def test_a_measure_runs_only_what_it_needs(space):
    first = {"UserTagCounts", "ItemTagCounts", "UserTfSums", "NamedLists"}
    assert set(recommend(space, TOY, measures="tf_u").ran) == READING | first
    added = recommend(space, TOY, measures="bm25_i,tf_u").ran
    assert added == ["ItemProfileSizes", "ItemBm25Sums", "NamedLists"]
    assert recommend(space, TOY, measures="tf_u,bm25_i").ran == []
    recommend(space, TOY, measures="bm25_i")
    left = sorted(path.name for path in (space.out / "tag_recommendations").iterdir())
    assert left == ["bm25_i.parquet", "bm25_i.tsv"]


def test_a_change_reruns_only_its_branch(space):
    branch = {"UserBm25Sums", "ItemBm25Sums", "UserBm25Norms", "ItemBm25Norms", "Bm25Cosines"}
    recommend(space, TOY)
    assert recommend(space, TOY, tasks=3, memory="1G").ran == []
    assert set(recommend(space, TOY, bm25_k1=1.2).ran) == branch | {"NamedLists"}
    assert set(recommend(space, TOY, bm25_k1=1.2, bm25_b=0.5).ran) == branch | {"NamedLists"}
    names = space.write("names.tsv", [("i1", "One")])
    assert recommend(space, TOY, bm25_k1=1.2, bm25_b=0.5, names=names).ran == ["NamedLists"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bm25_b": 1.5}, "--bm25-b takes a number from 0 to 1, not '1.5'"),
        ({"bm25_k1": "1e308"}, "--bm25-k1 takes a number from 0 to 1,000,000"),
        ({"measures": "tf_u,cos_bm52"}, "Did you mean cos_bm25?"),
    ],
)
def test_wrong_options_are_explained(space, options, message):
    outcome = space.attempt("TagRecommendations", source=space.write("rows.tsv", TOY), **options)
    assert outcome.status == 2
    assert message in outcome.error
