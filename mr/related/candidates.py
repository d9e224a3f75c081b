"""The base of the jobs that find each item's best candidates."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from mr.columns import Array, to_numpy
from mr.records import Manifest, Part, Source
from mr.related.measures import Method
from mr.related.postings import read_items, read_tally
from mr.tables.job import TableJob
from mr.tables.schemas import ID_LIST


class CandidatesJob(TableJob):
    """Its "candidates" parts are keyed by block first, and no item is in two blocks."""

    items: Manifest
    postings: Manifest
    block: Source
    allow: Source
    top: int

    # Either the method's settings, or the step that chose them.
    measure: str
    min_common: int
    shrink: float
    ease_lambda: float = 0.0
    choice: Manifest | None = None
    origin = ""  # what to call it in results, if not by its measure

    @cached_property
    def method(self) -> Method:
        if self.choice:
            return chosen_method(self.choice)
        return Method(self.measure, self.min_common, self.shrink, self.ease_lambda)

    def reused_parts(self) -> list[Part]:
        name = self.origin or self.method.measure
        return [Part("method", facts=vars(self.method) | {"measure": name})]

    @cached_property
    def users(self) -> Array:
        return read_tally(self, self.postings, "users")

    @cached_property
    def ranks(self) -> Array:
        return read_items(self, self.items).array("rank")

    @cached_property
    def listable(self) -> tuple[Array, list[Part]]:
        """By item number, whether a list may hold it; and the accounts of the files read."""
        return listable_items(self, self.items, self.allow, self.block)

    def store_candidates(self, key: list[Any], items: Array, entries: Array) -> Part:
        piece = self.write("candidates", {"items": items, "entries": entries})
        return Part("candidates", key, {"candidates": piece}, {"candidates": len(items)})


def chosen_method(choice: Manifest) -> Method:
    return Method(**choice.part("choice").facts["method"])


def listable_items(
    job: TableJob, manifest: Manifest, allow: Source, block: Source
) -> tuple[Array, list[Part]]:
    items = read_items(job, manifest)
    listable, accounts = np.ones(items.length("rank"), bool), []
    for source, wanted in ((allow, True), (block, False)):
        if source.files:
            (ids,), parts = job.read_lookup(source, ID_LIST)
            named = to_numpy(pc.is_in(items.texts("ids"), value_set=ids))
            listable &= named[items.array("rank")] == wanted
            barred = job.write("barred", {"barred": named != wanted})  # by rank, for explanations
            accounts += [*parts, Part("barred", source.option, {"barred": barred})]
    return listable, accounts
