"""Reading back which pairs an evaluation held out."""

from pathlib import Path

import numpy as np

from mr.arrays import ArrayFile
from mr.records import from_json
from mr.store import locate


def held_out(out):
    """The (user, item) pairs of users who have training rows too."""
    return _pairs(out, "held")


def trained_on(out):
    return _pairs(out, "postings")


def _pairs(out, side):
    steps = Path(out) / "_alsoliked/EvaluateRelated/steps"
    manifests = {m.step: m for m in map(from_json, map(Path.read_bytes, steps.glob("*/*/*.json")))}

    def read(piece):
        return ArrayFile(locate(str(steps / piece.path)))

    items = read(manifests["ItemCounts"].part("items").pieces["items"])
    item_ids = np.array(items.texts("ids").to_pylist(), object)[items.array("rank")]
    pairs = set()
    for part in manifests["HoldOut (test)"].of_kind("postings"):
        rows, users = read(part.pieces[side]), read(part.pieces["users"]).texts("ids")
        owners = np.repeat(np.array(users.to_pylist(), object), np.diff(rows.array("offsets")))
        pairs.update(zip(owners, item_ids[rows.array("items")], strict=True))
    return pairs
