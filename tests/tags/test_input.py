import csv

import pytest

from tests.clusters.support import Terminal, documented
from tests.support import real_data
from tests.tables.packing import as_zip
from tests.tables.test_data_sets import publisher  # noqa: F401
from tests.tags.made_up import TOY, assert_lists, recommend
from tests.tags.oracle import Site

NUMBERED = [(user[1], item[1], str(ord(tag))) for user, item, tag in TOY]
DATE = ("day", "month", "year")
TIME = ("hour", "minute", "second")


def assert_cos_tf(space, rows):
    assert_lists(space, {"cos_tf": Site(rows).lists()["cos_tf"]})


@pytest.mark.parametrize(
    ("header", "more"),
    [
        (("userID", "artistID", "tagID", *DATE), (1, 4, 2009)),
        (("userID", "bookmarkID", "tagID", *DATE, *TIME), (8, 11, 2010, 23, 29, 22)),
        (("userID", "bookmarkID", "tagID", "timestamp"), (1289255362000,)),
        ((), (8, 11, 2010, 23, 29, 22)),
        (("person", "url", "term"), ()),
    ],
)
def test_headers_dates_and_timestamps(space, header, more):
    rows = [header] * bool(header) + [(*row, *more) for row in NUMBERED]
    assert "4, in 9 distinct assignments" in recommend(space, rows, measures="cos_tf").stdout
    assert_cos_tf(space, NUMBERED)


def test_spellings_of_a_free_text_tag_are_one(space):
    spellings = {
        "a": [" Drum, Bass; Dub ", "drum, bass; dub", "DRUM, BASS; DUB\xa0"],
        "b": ["Straße", "STRASSE", "strasse"],
        "c": ["Café", "CAFE\u0301", "café"],
        "d": ["#1", "#1", "#1"],
    }
    rows = [(u, i, spellings[tag][at % 3]) for at, (u, i, tag) in enumerate(TOY + TOY[:4][::-1])]
    assert "4, in 9 distinct assignments" in recommend(space, rows, measures="cos_tf").stdout
    assert_cos_tf(space, TOY)


def test_a_line_without_a_tag_is_named(space):
    source = space.write("rows.tsv", [*TOY, ("u9", "i9", " ")])
    error = space.attempt("TagRecommendations", source=source).error
    assert "rows.tsv" in error
    assert "line 10: " in error


def test_movielens_free_text_tags(space):
    source = real_data("ml-latest-small/tags.csv")
    space.run("TagRecommendations", source=source, measures="cos_tf")
    with source.open(newline="", encoding="utf-8") as file:
        assert_cos_tf(space, [row[:3] for row in csv.reader(file)][1:])


@pytest.mark.parametrize(
    ("name", "item", "names"),
    [
        (
            "delicious-2k",
            "bookmark",
            "id\tmd5\ttitle\turl\r\n3\tab49\tThird\thttp://a.example/\r\n",
        ),
        ("lastfm-2k", "artist", "id\tname\turl\tpictureURL\n3\tThird\thttp://a.example/\t\n"),
    ],
)
def test_named_data_sets_bring_their_names(space, publisher, name, item, names):  # noqa: F811
    rows = [("userID", f"{item}ID", "tagID"), *NUMBERED]
    archive = as_zip(
        {
            f"user_tagged{item}s.dat": "".join("\t".join(row) + "\r\n" for row in rows),
            f"{item}s.dat": names,
            "tags.dat": "tagID\ttagValue\r\n98\tespañol\r\n".encode("latin-1"),
        }
    )
    publisher.answer = 200, archive, len(archive)
    assert "non-commercial" in space.run("TagRecommendations", source=name, measures="tf_u").stderr
    assert publisher.requests == [f"/mirror/hetrec2011-{name}.zip"]
    [pick] = space.json("recommend", space.out, 1)["recommendations"]
    assert (pick["name"], pick["because"][0]["name"]) == ("Third", "español")


def test_the_documented_demo(tmp_path):
    shown = Terminal(tmp_path).run(documented("tags.md")).stdout
    assert "For user 8" in shown
    assert "\ncos_bm25 " in shown
    table = (tmp_path / "alsoliked-demo/tag_evaluation.tsv").read_text().splitlines()
    found = {(row[0], row[1]): float(row[2]) for row in map(str.split, table)}
    assert found["cos_bm25", "map"] > 2 * found["popular", "map"]
