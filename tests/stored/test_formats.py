"""What earlier releases stored must open for ever. Never make an archive here anew: add another.

Each has two versions of RelatedItems (cosine, --top 1 and then 2) and one of TagRecommendations.
"""

import json
import shutil
from pathlib import Path

import pytest

from mr.records import FORMAT_VERSION


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def out(space, request):
    archive = Path(__file__).with_name(f"format-{request.param}.tar.gz")
    shutil.unpack_archive(archive, space.folder, filter="data")
    return space.out


def test_lists_explanations_and_scores_open(space, out):
    related = space.json("related", out, "A")["related"]
    assert [row["id"] for row in related] == ["B", "C"]
    assert space.json("explain", out, "A", "B")["score"] == pytest.approx(related[0]["score"])
    assert space.json("score", out, "--user", "u1", "--item", "i3")["cos_tf"] == pytest.approx(0.2)
    assert space.alsoliked("report", out).status == 0


def test_the_version_before_can_be_brought_back(space, out):
    assert space.alsoliked("rollback", out, "--workflow", "RelatedItems").status == 0
    assert [row[1] for row in space.tsv("related_items.tsv") if row[0] == "A"] == ["A", "B"]


def test_a_later_format_is_refused(space, out):
    pointer = out / "_alsoliked/RelatedItems/current.json"
    pointer.write_text(json.dumps({"format": FORMAT_VERSION + 1}))
    assert "Upgrade it" in space.alsoliked("related", out, "A").error
