"""Tag assignments for timing."""

from pathlib import Path

import numpy as np

_USERS, _ITEMS, _TAGS, _BOOKMARKS, _TAGS_EACH = 1_850, 100_000, 3_500, 78_000, 3.7


def write_bookmarks(path: Path, seed: int) -> None:
    """About the size and skew of the frequent tags of HetRec's Delicious data."""
    rng = np.random.default_rng(seed)

    def drawn(weights: np.ndarray, count: int) -> np.ndarray:
        return rng.choice(len(weights), count, p=weights / weights.sum())

    users = drawn(rng.gamma(2, size=_USERS), _BOOKMARKS)
    items = drawn(np.arange(1, _ITEMS + 1) ** -0.3, _BOOKMARKS)
    marks = np.repeat(np.column_stack([users, items]), rng.geometric(1 / _TAGS_EACH, _BOOKMARKS), 0)
    # A user draws from a vocabulary of their own, in which popular tags are likelier.
    vocabularies = drawn(1 / (np.arange(_TAGS) + 12), _USERS * 120).reshape(_USERS, -1)
    tags = vocabularies[marks[:, 0], (120 * rng.random(len(marks)) ** 2).astype(int)]
    _write(path, np.unique(np.column_stack([marks, tags]), axis=0))


def write_grown(path: Path, source: Path, copies: int, seed: int) -> None:
    """Each copy has users and items of its own, and a random 80% of the rows."""
    rows = np.loadtxt(source, np.int64, skiprows=1, usecols=(0, 1, 2))
    rng, step = np.random.default_rng(seed), (rows.max(axis=0) + 1) * [1, 1, 0]
    _write(path, np.vstack([rows[rng.random(len(rows)) < 0.8] + n * step for n in range(copies)]))


def _write(path: Path, rows: np.ndarray) -> None:
    np.savetxt(path, rows, "%d", "\t", header="userID\titemID\ttagID", comments="")
