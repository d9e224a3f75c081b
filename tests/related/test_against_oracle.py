"""Every row, against the slow implementation."""

import random

import pytest

from tests.related import oracle
from tests.related.made_up import VALUES, assert_same_rows, lists, random_rows
from tests.support import real_data

# One tile; several splits and tiles for a cluster's sake; the same for lack of memory.
LAYOUTS = [{}, {"tasks": 7}, {"memory": "64K"}]


@pytest.mark.parametrize("measure", ["pearson", "correlation", "cosine"])
@pytest.mark.parametrize("values", VALUES)
def test_measures_of_values(space, measure, values):
    seed = f"{measure} {values}"
    rng = random.Random(seed)
    rows = random_rows(seed, values, repeats=rng.random() < 0.5, timed=rng.random() < 0.5)
    settings = {"measure": measure, "min_common": rng.randint(2, 6), "top": rng.choice([3, 25])}
    expected = oracle.related(oracle.vectors(rows), **settings)
    assert_same_rows(lists(space, rows, **settings, **rng.choice(LAYOUTS)), expected)


@pytest.mark.parametrize("measure", ["bm25", "ochiai", "jaccard", "llr", "probability", "lift"])
@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_measures_of_counts(space, measure, layout):
    seed = f"{measure} {layout}"
    rng = random.Random(seed)
    rows = random_rows(seed, "plays", items=rng.choice([20, 300]))
    settings = {"measure": measure, "min_common": rng.randint(1, 2), "shrink": rng.choice([0, 5])}
    expected = oracle.related(oracle.vectors(rows, counts=True, log=True), top=4, **settings)
    assert_same_rows(lists(space, rows, "RelatedArtists", top=4, **settings, **layout), expected)


@pytest.mark.parametrize("seed", range(3))
def test_aliases_with_chains_and_cycles(space, seed):
    rows, rng = random_rows(seed, "plays", items=40, rows=1500), random.Random(seed)
    ids = [*sorted({item for _, item, _ in rows}), "never played"]
    aliases = {item: rng.choice(ids) for item in rng.sample(ids, 20)}
    aliases |= {ids[0]: ids[1], ids[1]: ids[2], ids[2]: ids[0], ids[3]: ids[3], ids[4]: ids[1]}
    by_item = oracle.vectors(rows, counts=True, log=True, aliases=aliases)
    settings = {"measure": "correlation", "min_common": 3}
    path = space.write("aliases.tsv", aliases.items())
    actual = lists(space, rows, "RelatedArtists", aliases=path, **settings)
    assert_same_rows(actual, oracle.related(by_item, **settings))


@pytest.mark.parametrize(
    ("values", "measure"), [("stars", "pearson"), ("floats", "cosine"), ("plays", "bm25")]
)
def test_results_are_the_same_to_the_bit_for_any_order_and_layout(space, values, measure):
    rows = random_rows(1, values, users=200, rows=3000, repeats=values != "stars")
    results = []
    for number, layout in enumerate([*LAYOUTS, {"runner": "local", "tasks": 2}]):
        random.Random(number).shuffle(rows)
        out, source = space.folder / str(number), space.write("rows.tsv", rows)
        space.run("RelatedItems", source=source, out=out, measure=measure, min_common=4, **layout)
        tsv = (out / "related_items.tsv").read_bytes()
        results.append((tsv, space.parquet("related_items.parquet", out)))
    assert results[0][1]
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize("layout", LAYOUTS[1:], ids=str)
def test_the_layouts_really_cut_the_work(space, layout):
    lists(space, random_rows(1), measure="correlation", min_common=2, **layout)
    parts = {m.step: m.parts for m in space.manifests("RelatedItems")}
    tiles = {tuple(p.key[1:3]) for p in parts["PairSimilarities"] if p.kind == "candidates"}
    assert len(parts["ParseRatings"]) > 2
    assert len([part for part in parts["UserPostings"] if part.kind == "postings"]) > 2
    assert {(0, 0), (1, 0), (1, 1)} <= tiles


def test_lastfm(space):
    source, names = real_data("lastfm-2k/user_artists.dat"), real_data("lastfm-2k/artists.dat")
    outcome = space.run("RelatedArtists", source=source, names=names)
    rows = [line.split("\t") for line in source.read_text().splitlines()[1:]]
    name_of = dict(line.split("\t")[:2] for line in names.read_text("utf-8").split("\n")[1:-1])
    expected = oracle.related(oracle.vectors(rows, counts=True, log=True))
    assert_same_rows(space.parquet("related_artists.parquet"), expected)

    lines = []
    for item, other, score, common in expected:
        if not lines or lines[-1][0] != item:
            lines.append([item, item, "1", "0", name_of[item]])
        lines.append([item, other, f"{score:.4f}", str(common), name_of[other]])
    assert space.tsv("related_artists.tsv") == lines
    assert (len(expected), len(lines) - len(expected)) == (6709, 511)
    assert [line[1:] for line in lines if line[0] == "707"][1:4] == [
        ["706", "0.1907", "91", "AC/DC"],
        ["918", "0.1699", "69", "Megadeth"],
        ["917", "0.1614", "98", "Iron Maiden"],
    ]
    assert [line[1:4] for line in lines if line[0] == "227"][1:4] == [
        ["154", "0.2555", "193"],
        ["190", "0.2294", "162"],
        ["159", "0.2246", "103"],
    ]
    for figure in ("92,834 read, 0 rejected", "1,892", "17,632, of which 511 have a list (2.9%)"):
        assert figure in outcome.stdout


def test_audioscrobbler_with_its_faulty_names_and_aliases(space):
    folder = real_data("audioscrobbler-part")
    source, aliases = folder / "user_artist_data_small.txt", folder / "artist_alias.txt"
    outcome = space.run(
        "RelatedArtists", source=source, aliases=aliases, names=folder / "artist_data_small.txt"
    )
    pairs = [line.split("\t") for line in aliases.read_text().splitlines()]
    known = {alias: item for alias, item in pairs if alias and item}
    rows = [line.split() for line in source.read_text().splitlines()]
    expected = oracle.related(oracle.vectors(rows, counts=True, log=True, aliases=known))
    assert_same_rows(space.parquet("related_artists.parquet"), expected)
    assert "2,135 rejected" in outcome.stdout
    assert [row[1] for row in space.tsv("rejects/RelatedArtists/names.tsv")[1:]] == [
        "10068",
        "10176",
    ]
