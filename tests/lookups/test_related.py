import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from tests.lookups.support import publish, publish_views
from tests.related.made_up import lists, random_rows
from tests.support import real_data


def found(space, query, *options):
    return space.json("related", "out", query, *options)["item"]["id"]


def test_a_list_is_printed_in_columns(space):
    publish(space)
    assert space.alsoliked("related", "out", "the cure").stdout.splitlines() == [
        "The Cure (id 1): 4 users",
        "rank  jaccard  common users  id  name",
        "   1   0.7500             3  2   Björk",
        "   2   0.5000             2  3   Sigur Rós",
        "   3   0.4000             2  4   Nirvana",
    ]
    assert len(space.json("related", "out", "1", "--top", 2)["related"]) == 2


def test_names_match_without_case_and_accents(space):
    publish(space)
    queries = {"BJORK": "2", "Bjo\u0308rk": "2", " sigur ros ": "3", "royksopp": "8", "3": "3"}
    assert {query: found(space, query) for query in queries} == queries


def test_an_id_wins_over_a_name_and_says_so(space):
    publish(space)
    assert found(space, "1") == "1"
    assert "also a name: see id 6" in space.alsoliked("related", "out", "1").stdout


def test_an_ambiguous_name_gets_a_choice(space):
    publish(space)
    outcome = space.alsoliked("related", "out", "nirvana")
    assert outcome.status == 2
    assert outcome.error.splitlines()[1:] == [
        "  'Nirvana', id '4', users: 3",
        "  'NIRVANA', id '5', users: 2",
    ]
    assert found(space, "NIRVANA") == "5"


def test_a_near_miss_gets_suggestions(space):
    publish(space)
    for query, meant in {"cure": "The Cure", "sigor ross": "Sigur Rós", "bjrk": "Björk"}.items():
        outcome = space.alsoliked("related", "out", query)
        assert (outcome.status, meant in outcome.error.splitlines()[1]) == (3, True)
    for query in ("zzzz", "", "\udcff", "x" * 100_000):
        assert "Did you mean" not in space.alsoliked("related", "out", query).error


def test_an_item_without_a_list_says_why(space):
    publish(space)
    assert "needs 2 users in common" in space.alsoliked("related", "out", "motley crue").stdout
    assert space.json("related", "out", "7")["related"] == []


def test_every_list_is_the_published_one_across_row_groups(space, monkeypatch):
    monkeypatch.setattr("mr.related.top_related.BATCH_ROWS", 30)
    published = lists(space, random_rows(1), measure="cosine", top=7)
    assert pq.ParquetFile(space.out / "related_items.parquet").num_row_groups > 3
    printed = [
        (item, row["id"], row["score"], row["common_users"])
        for item in dict.fromkeys(row[0] for row in published)
        for row in space.json("related", "out", item)["related"]
    ]
    assert printed == [row[:4] for row in published]


def test_pages_share_an_out_with_artists(space):
    publish(space)
    publish_views(space, ["ab", "ab", "ac", "c"])
    (row,) = space.json("related", "out", "/a")["related"]
    assert (row["id"], row["score"], row["lift"]) == ("/b", 2 / 3, 4 / 3)
    assert "common visitors" in space.alsoliked("related", "out", "/a").stdout
    assert found(space, "bjork") == "2"


def test_an_item_that_two_workflows_know_needs_a_choice(space):
    publish(space)
    publish(space, workflow="RelatedItems")
    assert "--workflow" in space.alsoliked("related", "out", "1").error
    assert found(space, "1", "--workflow", "RelatedItems") == "1"


def test_a_damaged_result_gives_a_message(space):
    publish(space)
    (stored,) = space.out.glob("_alsoliked/*/versions/*/related_artists.parquet")
    stored.write_bytes(stored.read_bytes()[:100])
    assert "is damaged" in space.alsoliked("related", "out", "1").error


@pytest.mark.parametrize("words", [["related", "out", "bjork"], ["recommend", "out", "u3"]])
def test_a_look_up_loads_nothing_heavy_and_has_no_colour_in_a_pipe(space, words):
    publish(space)
    heavy = "{'luigi', 'mrjob', 'numba', 'pandas'} & {*sys.modules}"
    check = f"import sys; from workflow.cli import main; main({words}); print({heavy})"
    printed = subprocess.check_output([sys.executable, "-c", check], text=True)
    assert ("Sigur Rós" in printed, "\x1b" in printed) == (True, False)
    assert printed.endswith("set()\n")


def test_metallica_on_lastfm(space):
    plays, names = (real_data(f"lastfm-2k/{name}.dat") for name in ("user_artists", "artists"))
    space.run("RelatedArtists", source=plays, names=names)
    first = space.json("related", "out", "METALLICA")["related"][0]
    assert (first["name"], round(first["score"], 4), first["common_users"]) == ("AC/DC", 0.1907, 91)
    explained = space.json("explain", "out", "metallica", "ac/dc")
    assert explained["score"] == pytest.approx(first["score"], abs=1e-12)
