"""Users with many items, whose sums take the strips of their heads, against plain matrices."""

import numpy as np
import pytest

from mr.related.tile_loader import TileLoader
from tests.related.made_up import lists

TOP, LEAST = 5, 4


@pytest.fixture
def tiles(monkeypatch):
    loaded, load = [], TileLoader.load

    def noted(*arguments):
        tile, squares = load(*arguments)
        loaded.append(tile)
        return tile, squares

    monkeypatch.setattr(TileLoader, "load", noted)
    return loaded


def ratings(users, items, levels, seed):
    """[user, item], with 0 for none. Users run from nearly empty to full, and items to rare."""
    rng = np.random.default_rng(seed)
    chances = rng.uniform(0.02, 2, (users, 1)) * np.geomspace(1, 0.02, items)
    return rng.choice(levels, chances.shape) * (rng.random(chances.shape) < chances) * 1.0


def scores_of(measure, matrix):
    has, squares = np.sign(matrix), matrix**2
    n, x, xx, xy = has.T @ has, matrix.T @ has, squares.T @ has, matrix.T @ matrix
    variance = n * xx - x**2
    with np.errstate(all="ignore"):
        scores = {
            "correlation": (n * xy - x * x.T) / np.sqrt(variance * variance.T),
            "cosine": xy / np.sqrt(np.outer(squares.sum(0), squares.sum(0))),
            "jaccard": n / (np.add.outer(has.sum(0), has.sum(0)) - n),
        }[measure]
    np.fill_diagonal(scores, 0)
    return np.nan_to_num(scores) * (n >= LEAST), n


def assert_best_listed(space, matrix, measure, offsets=0, **layout):
    """The file has each item's values plus its offset."""
    saved = matrix + offsets
    rows = [(user, item, saved[user, item]) for user, item in np.argwhere(matrix).tolist()]
    listed = {}
    options = {"measure": measure, "top": TOP, "min_common": LEAST, "shrink": 0, **layout}
    for item, other, score, common, *_ in lists(space, rows, **options):
        listed.setdefault(int(item), []).append((int(other), score, common))
    scores, n = scores_of(measure, matrix)
    assert len(listed) > len(scores) / 2
    for item, row in enumerate(scores):
        best = sorted(row[row > 1e-12], reverse=True)[:TOP]
        own = listed.get(item, [])
        assert [score for _, score, _ in own] == pytest.approx(best, abs=1e-9)
        assert [row[other] for other, _, _ in own] == pytest.approx(best, abs=1e-9)
        assert [common for _, _, common in own] == [n[item, other] for other, _, _ in own]


@pytest.mark.parametrize("layout", [{}, {"tasks": 7}, {"memory": "2M"}], ids=str)
@pytest.mark.parametrize("measure", ["correlation", "cosine", "jaccard"])
def test_heads_and_the_entries_after_them(space, tiles, measure, layout):
    assert_best_listed(space, ratings(400, 700, range(1, 6), 1), measure, **layout)
    with_heads = [tile for tile in tiles if tile.heads.strips.any()]
    assert max(tile.heads.of_user["strips"].max() for tile in with_heads) > 1
    assert any(tile.first_row != tile.first_column for tile in with_heads) == bool(layout)


def test_the_highest_levels_overflow_neither_a_batch_nor_a_cell(space, tiles):
    """Nearly all values are the highest, and popular items have more users than a cell takes."""
    matrix = ratings(18_000, 230, [1, 2, *[15] * 30], 2)
    assert_best_listed(space, matrix, "correlation")
    [tile] = tiles
    assert np.diff(tile.visit_offsets)[0] > 2**21 // 14**2
    assert tile.heads.strips.max() == 0xFF


def test_a_grid_of_more_steps_goes_without_heads(space, tiles):
    assert_best_listed(space, ratings(400, 700, [1, 2, *[16] * 30], 3), "correlation")
    assert [tile.heads.rows for tile in tiles] == [0]


@pytest.mark.parametrize("measure", ["correlation", "cosine"])
@pytest.mark.parametrize(
    ("outlier", "held_as"), [(32.767, "int16"), (32.768, "float64"), (1 / 3, "float64")]
)
def test_one_value_decides_whether_all_fit_16_bits(space, tiles, measure, outlier, held_as):
    matrix = ratings(300, 200, np.arange(1, 5000) / 1000, 4)
    matrix[0, 0] = outlier
    assert_best_listed(space, matrix, measure, tasks=3)
    assert {tile.values.dtype.name for tile in tiles} == {held_as}


@pytest.mark.parametrize("layout", [{}, {"tasks": 7}], ids=str)
@pytest.mark.parametrize("users", [400, 60], ids=["dense rows", "sparse rows too"])
def test_some_items_with_large_offsets_or_one_value(space, users, layout):
    """No offset changes a correlation, but the plain sums of these would keep no digit of it."""
    matrix = ratings(users, 300, np.arange(1, 1000), 5)
    matrix[:, 3::10] = np.sign(matrix[:, 3::10])
    offsets = np.resize([0.5, 0.5, 1e12, 0.1, 0.5], 300)
    assert_best_listed(space, matrix, "correlation", offsets, **layout)
