"""cos_bm25 takes every kind of job that the lists have."""

import pytest

from tests.clusters.support import Terminal
from tests.tags.made_up import random_site

pytestmark = pytest.mark.cluster

MEASURES = "cos_bm25"


@pytest.fixture
def same_as_inline(space):
    source = space.write("rows.tsv", random_site(11, users=150, rows=2500))
    options = {"source": source, "measures": MEASURES}
    steps = space.run("TagRecommendations", out="inline", **options).ran

    def files(out):
        return {p.name: p.read_bytes() for p in (out / "tag_recommendations").glob("*.tsv")}

    def check(**runner):
        terminal = Terminal(space.folder)
        try:
            outcome = terminal.run(space.command("TagRecommendations", **options, **runner))
        finally:
            terminal.close()
        assert sorted(outcome.ran) == sorted(steps)
        assert files(space.out) == files(space.folder / "inline") != {}
        return steps

    return check


def test_spark(same_as_inline, on_spark):
    same_as_inline(**on_spark)


def test_four_workers_share_one_emr_cluster(same_as_inline, on_emr, emr):
    steps = same_as_inline(**on_emr, workers=4)
    [cluster] = emr.clusters
    assert [step.state for step in cluster.steps] == ["COMPLETED"] * len(steps)
    assert cluster.state == "TERMINATED"
