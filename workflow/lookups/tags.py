"""What a version of TagRecommendations knows: its lists, and the scores of any pair."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from mr.arrays import ArrayFile
from mr.columns import Array, Texts, text_scalar, to_numpy
from mr.errors import MissingInputError, UsageError
from mr.records import Piece
from mr.tags.measures import MEASURES, Bm25
from mr.tags.profiles import Profiles, Side
from tasks.published import Published
from workflow.lookups.catalogue import Catalogue
from workflow.lookups.ranking import best_first
from workflow.lookups.rows import rows_of, texts

WORKFLOW = "TagRecommendations"
_PREFERRED = "cos_bm25"  # the best in the paper


class TagSite:
    def __init__(self, published: Published) -> None:
        if published.workflow != WORKFLOW:
            raise UsageError(f"{published.workflow} has no tags. {WORKFLOW} has.")
        self._published, self._kept = published, published.version.kept
        settings = published.settings("NamedLists")
        self.measures: list[str] = settings["measures"]
        self._bm25: Bm25 = settings["bm25"]
        self._top: int = settings["top"]
        self._users, self._items = (
            Side(self._read, self._kept[f"{side}TagCounts"], self._kept.get(f"{side}ProfileSizes"))
            for side in ("User", "Item")
        )

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self._published.kept("tagged_items.parquet")[0])

    def recommendations(
        self, user: str, top: int | None, measure: str | None
    ) -> dict[str, Any] | None:
        """The user's published list, with the tags behind each item. None for a stranger."""
        if (found := self._find(user)) is None:
            return None
        measure = measure or (_PREFERRED if _PREFERRED in self.measures else self.measures[0])
        if measure not in self.measures:
            raise UsageError(f"This run made {', '.join(self.measures)}, and not {measure}.")
        rows = rows_of(self._published.result(f"tag_recommendations/{measure}.parquet"), [user])
        if top and top > len(rows) == self._top:
            raise UsageError(f"The lists were cut at {self._top}. Run {WORKFLOW} with --top {top}.")
        picks, (profile, own) = [], found
        places = self.catalogue.places(texts(rows["item"]))[:top]
        items = self._item_profiles(places)
        for rank, (row, item) in enumerate(zip(rows.to_pylist(), items, strict=False), 1):
            tags, shares = self._shares(profile, item, measure)
            because = [self._tag(tags[at]) | {"score": shares[at]} for at in _best(shares, tags)]
            pick = {"rank": rank, "id": row["item"], "name": row["name"], "score": row["score"]}
            picks.append(pick | {"because": [tag for tag in because if tag["score"]]})
        return {"items": len(own), "measure": measure, "recommendations": picks}

    def pair(self, user: str, query: str) -> dict[str, Any]:
        """All seven scores for the item of this id or name, and each shared tag's part in them."""
        if (found := self._find(user)) is None:
            raise MissingInputError(f"There is no user {user!r} in {WORKFLOW}.")
        (profile, own), item = found, self.catalogue.find(query)
        [theirs] = self._item_profiles(np.array([item.place]))
        shares = {}
        for measure in MEASURES:
            tags, shares[measure] = self._shares(profile, theirs, measure)
        shared = [
            self._tag(tags[at]) | {measure: parts[at] for measure, parts in shares.items()}
            for at in _best(shares[_PREFERRED], tags)
        ]
        scores = {measure: float(sum(parts)) for measure, parts in shares.items()}
        return {"item": item, "tagged": item.place in own, "scores": scores, "shared_tags": shared}

    def _shares(self, user: Profiles, item: Profiles, measure: str) -> tuple[Array, list[float]]:
        """The shared tags, and what each adds to the score."""
        left = self._users.weigh(user, MEASURES[measure].user, self._bm25)
        right = self._items.weigh(item, MEASURES[measure].item, self._bm25)
        tags, mine, theirs = np.intersect1d(user.tags, item.tags, True, return_indices=True)
        divisor = left.divisors[0] * right.divisors[0] or 1  # with a norm of 0, all weights are 0
        return tags, (left.weights[mine] * right.weights[theirs] / divisor).tolist()

    def _find(self, user: str) -> tuple[Profiles, Array] | None:
        """The user's profile and items."""
        for partition, part in enumerate(self._kept["DistinctAssignments"].parts):
            ids = self._read(part.pieces["users"]).texts("ids")
            for at in np.flatnonzero(to_numpy(pc.equal(ids, text_scalar(user)))).tolist():
                rows = self._read(part.pieces["assignments"])
                items = rows.array("items", *rows.array("offsets", at, at + 2).tolist())
                return _profile(self._users.file(partition), at), np.unique(items)
        return None

    def _item_profiles(self, numbers: Array) -> list[Profiles]:
        found = {}
        for file in map(self._items.file, range(len(self._items))):
            owners = file.array("owners")
            for at in np.flatnonzero(np.isin(owners, numbers)).tolist():
                found[owners[at]] = _profile(file, at)
        return [found[number] for number in numbers]

    @cached_property
    def _vocabulary(self) -> tuple[Texts, Texts]:
        file = ArrayFile(self._published.kept("vocabulary")[0])
        return file.texts("ids"), file.texts("names")

    def _tag(self, number: int) -> dict[str, Any]:
        ids, names = self._vocabulary
        return {"id": ids[int(number)].as_py(), "name": names[int(number)].as_py()}

    def _read(self, piece: Piece) -> ArrayFile:
        return ArrayFile(self._published.piece(piece))


def _profile(file: ArrayFile, at: int) -> Profiles:
    start, stop = file.array("offsets", at, at + 2).tolist()
    tags, counts = (file.array(name, start, stop) for name in ("tags", "counts"))
    return Profiles(np.array([at]), np.array([0, stop - start]), tags, counts)


def _best(shares: list[float], tags: Array) -> Array:
    return best_first(np.array(shares), tags)
