"""Small inputs, and the comparison of results with the oracle's."""

import random

import pytest

VALUES = {
    "stars": lambda rng: rng.randint(1, 5),
    "halves": lambda rng: rng.randint(-4, 4) / 2,
    "tenths": lambda rng: rng.randint(0, 100) / 10,
    "thousandths": lambda rng: rng.randint(-32_767, 32_767) / 1000,
    "floats": lambda rng: rng.gauss(0, 3),
    "offset": lambda rng: 1e9 + rng.randint(0, 1000),
    "plays": lambda rng: int(rng.lognormvariate(1, 2)),
}


def from_vectors(**vectors):
    """A=(1, 2, 3) means that u1, u2 and u3 gave A those values."""
    return [
        (f"u{user}", item, value)
        for item, values in vectors.items()
        for user, value in enumerate(values, 1)
    ]


def random_rows(seed, values="stars", *, users=60, items=25, rows=700, repeats=True, timed=False):
    rng = random.Random(seed)
    user_ids = [rng.choice(["", "0", "listener-number-"]) + str(user) for user in range(users)]
    item_ids = [rng.choice(["", "é", "a much longer id "]) + str(item) for item in range(items)]
    weights = [1 / (item + 3) for item in range(items)]
    pairs = [(rng.choice(user_ids), *rng.choices(item_ids, weights)) for _ in range(rows)]
    return [
        (*pair, VALUES[values](rng), *[rng.randint(1, 4)] * timed)
        for pair in (pairs if repeats else dict.fromkeys(pairs))
    ]


def assert_same_rows(actual, expected, tolerance=1e-9):
    """The third column is the score."""
    width = len(expected[0])
    assert [row[:2] + row[3:width] for row in actual] == [row[:2] + row[3:] for row in expected]
    assert [row[2] for row in actual] == pytest.approx([row[2] for row in expected], abs=tolerance)


def lists(space, rows, workflow="RelatedItems", **options):
    """The published Parquet rows for these input rows."""
    space.run(workflow, source=space.write("rows.tsv", rows), accept=True, **options)
    result = {"RelatedItems": "related_items", "RelatedArtists": "related_artists"}
    return space.parquet(f"{result.get(workflow, 'recommended_items')}.parquet")
