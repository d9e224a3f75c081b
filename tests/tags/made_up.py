"""Small tagging sites, and running the workflow on them."""

import random

import pytest

from tests.support import real_data
from tests.tags.oracle import MEASURES

TOY = [
    tuple(row.split())
    for row in (
        *("u1 i1 a", "u1 i1 b", "u1 i2 a", "u2 i1 a", "u2 i3 c"),
        *("u3 i2 b", "u3 i3 c", "u3 i3 b", "u3 i4 d"),
    )
]
REAL = {
    "delicious": "delicious-2k-part/user_taggedbookmarks.dat",
    "lastfm": "lastfm-2k/user_taggedartists.dat",
}


def random_site(seed, *, users=70, items=90, tags=25, rows=900, skew=1):
    """With repeated rows, many equal scores, and tags in both cases."""
    rng = random.Random(seed)
    user_ids = [rng.choice(["", "0", "reader-number-"]) + str(user) for user in range(users)]
    item_ids = [rng.choice(["", "é", "a much longer id "]) + str(item) for item in range(items)]

    def drawn(ids):
        return rng.choices(ids, [(at + 2) ** -skew for at in range(len(ids))], k=rows)

    spelt = [rng.choice(["tág ", "TÁG "]) + str(tag) for tag in drawn(range(tags))]
    return list(zip(drawn(user_ids), drawn(item_ids), spelt, strict=True))


def real_rows(name):
    return [
        tuple(line.split("\t")[:3]) for line in real_data(REAL[name]).read_text().splitlines()[1:]
    ]


def recommend(space, rows, **options):
    return space.run("TagRecommendations", source=space.write("rows.tsv", rows), **options)


def published(space, measure):
    return space.parquet(f"tag_recommendations/{measure}.parquet")


def result_files(out):
    return {m: (out / f"tag_recommendations/{m}.tsv").read_bytes() for m in MEASURES}


def assert_lists(space, expected, users=None):
    for measure, rows in expected.items():
        actual = [row for row in published(space, measure) if not users or row[0] in users]
        assert [row[:2] for row in actual] == [row[:2] for row in rows], measure
        assert [row[2] for row in actual] == pytest.approx([row[2] for row in rows], rel=1e-12)
