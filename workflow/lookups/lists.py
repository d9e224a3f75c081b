"""The lists of related items or pages in a published version."""

from functools import cached_property
from typing import Any, NamedTuple

import pyarrow as pa

from mr.arrays import ArrayFile
from mr.columns import Array
from mr.errors import UsageError
from mr.related.measures import Method
from mr.store import StorePath
from tasks.published import Published, all_published
from workflow.lookups.catalogue import Catalogue, Item, UnknownItemError
from workflow.lookups.postings import KeptPostings
from workflow.lookups.rows import rows_of


class Wording(NamedTuple):
    item: str
    user: str


LIST_WORKFLOWS = {
    "RelatedArtists": Wording("artist", "user"),
    "RelatedItems": Wording("item", "user"),
    "RecommendItems": Wording("item", "user"),
    "AlsoViewed": Wording("page", "visitor"),
}
_COMMON_NAMES = {
    "other_page": "related_item",
    "page": "item",
    "probability": "score",
    "common_visitors": "common_users",
}


class Lists:
    def __init__(self, published: Published) -> None:
        if published.workflow not in LIST_WORKFLOWS:
            raise UsageError(f"{published.workflow} has no lists of related items.")
        self.published, self.wording = published, LIST_WORKFLOWS[published.workflow]
        kept = published.version.kept.values()
        (manifest,) = (manifest for manifest in kept if manifest.of_kind("catalogue"))
        self._catalogue = manifest.part("catalogue")
        self.top: int = manifest.recipe["settings"]["top"]
        self.methods = {tier: Method(**m) for tier, m in self._catalogue.facts["methods"].items()}
        self.method = self.methods.get("weights", self.methods["candidates"])
        self.above_chance = published.workflow == "AlsoViewed"
        self.is_capped = self._catalogue.facts["postings"] == "CapUsers"

    @cached_property
    def catalogue(self) -> Catalogue:
        path = self.published.piece(self._catalogue.pieces["items.parquet"])
        return Catalogue(path, self.wording.item)

    @cached_property
    def postings(self) -> KeptPostings:
        """Those that the lists were made from."""
        return KeptPostings(self.published, self._catalogue.facts["postings"])

    @cached_property
    def seen(self) -> KeptPostings:
        """All that users have, whatever the cap."""
        return KeptPostings(self.published, "UserPostings") if self.is_capped else self.postings

    def barred(self) -> dict[str, Array]:
        """For --block and --allow, if given: by place in the catalogue, what it keeps out."""
        pieces = {part.key: part.pieces["barred"] for part in self.published.parts("barred")}
        return {
            option: ArrayFile(self.published.piece(piece)).array("barred")
            for option, piece in pieces.items()
        }

    @property
    def path(self) -> StorePath:
        if unpublished := self.published.kept("lists.parquet"):
            return unpublished[0]
        (name,) = (name for name in self.published.version.results if name.endswith(".parquet"))
        return self.published.result(name)

    def rows(self, items: list[str]) -> pa.Table:
        return in_common_terms(rows_of(self.path, items))

    def of(self, item: Item) -> list[dict[str, Any]]:
        """Best first: rank, id, name, score, common_users, and any further columns."""
        rows = self.rows([item.id]).drop_columns("item").to_pylist()
        return [
            {"rank": rank, "id": (other := row.pop("related_item")), "name": other} | row
            for rank, row in enumerate(rows, 1)
        ]

    @property
    def least_common(self) -> int:
        return min(method.min_common for method in self.methods.values())

    def why_no_list(self, item: Item) -> str:
        least, user = self.least_common, self.wording.user
        if item.users < least:
            return f"It has no list: a pair needs {least} {user}s in common (--min-common)."
        return (
            f"It has no list: no {self.wording.item} that may be listed has {least} {user}s in "
            "common with it (--min-common) and a positive score."
        )


def find_item(out: str, query: str, workflow: str | None = None) -> tuple[Lists, Item]:
    """Of several workflows in OUT, the one that knows the item."""
    found, misses = [], []
    for lists in map(Lists, all_published(out, workflow, among=LIST_WORKFLOWS)):
        try:
            found.append((lists, lists.catalogue.find(query)))
        except UnknownItemError as miss:
            misses.append(miss)
    if not found:
        raise max(misses, key=lambda miss: len(miss.suggestions))
    found = [each for each in found if each[0].published.workflow != "RecommendItems"] or found
    if len(found) > 1:
        names = " and ".join(lists.published.workflow for lists, _ in found)
        raise UsageError(f"{names} know {query!r}. Choose one with --workflow.")
    return found[0]


def in_common_terms(rows: pa.Table) -> pa.Table:
    """With the columns of pages named like those of items."""
    return rows.rename_columns([_COMMON_NAMES.get(name, name) for name in rows.column_names])
