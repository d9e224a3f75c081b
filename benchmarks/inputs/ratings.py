"""`user item value` files with the shapes of well-known data sets.

Users have two favourite genres, so that related items exist.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv


class Shape(NamedTuple):
    users: int
    items: int
    median_items: int  # per user
    spread: float  # sigma of the log-normal items-per-user distribution
    most_items: int
    head: float  # popularity is proportional to (rank + head) ** -decay
    decay: float
    stars: bool


SHAPES = {
    # Users, median, 99th percentile (695) and maximum are those of the May 2005 data cut to
    # artists with 100 listeners; the number of artists is an estimate.
    "audioscrobbler": Shape(147_160, 18_000, 79, 0.935, 3_331, 60, 1.0, False),
    # The same listeners before that cut: a very long tail of artists.
    "longtail": Shape(148_111, 1_600_000, 105, 0.935, 6_800, 60, 1.15, False),
    "netflix": Shape(480_189, 17_770, 96, 1.25, 17_000, 500, 1.7, True),
    # Many shoppers with few products each.
    "retail": Shape(3_000_000, 400_000, 4, 1.0, 2_000, 200, 0.9, True),
}
GENRES = 40
USERS_PER_BLOCK = 20_000
_STEPS_PER_STAR = {"half-star ratings": 2, "three-decimal ratings": 1000, "unrounded ratings": 0}
VARIANTS = (*_STEPS_PER_STAR, "text ids", "shuffled")
_SPACED = csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")


def block(shape: Shape, first: int, users: int, rng: np.random.Generator) -> pa.Table:
    popularity = np.cumsum((np.arange(shape.items) + shape.head) ** -shape.decay)
    sizes = rng.lognormal(np.log(shape.median_items), shape.spread, users)
    sizes = np.clip(sizes, 1, shape.most_items).astype(np.int64)

    user = np.repeat(np.arange(users), 3 * sizes)  # draw spares: repeats are dropped below
    item = np.searchsorted(popularity, rng.random(user.size) * popularity[-1])
    favourite = rng.integers(GENRES, size=(users, 2))[user, rng.integers(2, size=user.size)]
    liked = rng.random(user.size) < 0.5
    item = np.where(liked, item - item % GENRES + favourite, item) % shape.items

    keep = np.sort(np.unique(user * shape.items + item, return_index=True)[1])
    position = np.arange(keep.size) - np.searchsorted(user[keep], user[keep])
    keep = keep[position < sizes[user[keep]]]
    user, item = user[keep], item[keep]

    taste = rng.normal(0, 0.5, users)[user] + rng.normal(0, 0.8, user.size)
    taste += rng.normal(0, 0.6, (users, GENRES))[user, item % GENRES] + 0.5 * liked[keep]
    value = np.clip(np.rint(3.3 + 0.9 * taste), 1, 5) if shape.stars else np.ceil(np.exp(1 + taste))
    item_id = 1_000_000 + item * 7_919 % 2_000_003  # ids do not give popularity away
    return pa.table({"user": first + user + 1, "item": item_id, "value": value.astype(np.int64)})


def write_ratings(path: Path, shape_name: str, seed: int, scale: float = 1.0) -> None:
    """`scale` multiplies the number of users."""
    shape, rng = SHAPES[shape_name], np.random.default_rng(seed)
    users = round(shape.users * scale)
    with open(path, "wb") as out:
        for first in range(0, users, USERS_PER_BLOCK):
            rows = block(shape, first, min(USERS_PER_BLOCK, users - first), rng)
            csv.write_csv(rows, out, _SPACED)


def write_variant(path: Path, plays: Path, variant: str) -> None:
    """The rows of `plays`, as one of VARIANTS."""
    names = csv.ReadOptions(column_names=["user", "item", "value"])
    rows, rng = (
        csv.read_csv(plays, names, csv.ParseOptions(delimiter=" ")),
        np.random.default_rng(0),
    )
    if variant == "shuffled":
        rows = rows.take(rng.permutation(len(rows)))
    elif variant == "text ids":
        for at, prefix in enumerate(["listener", "artist"]):
            ids = pc.binary_join_element_wise(prefix, rows[at].cast(pa.string()), "-")
            rows = rows.set_column(at, prefix, ids)
    else:
        stars = np.clip(
            1 + np.log(rows["value"].to_numpy()) + rng.normal(0, 0.3, len(rows)), 0.5, 5
        )
        if steps := _STEPS_PER_STAR[variant]:
            stars = np.rint(steps * stars) / steps
        rows = rows.set_column(2, "value", pa.array(stars))
    csv.write_csv(rows, path, _SPACED)
