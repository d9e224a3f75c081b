"""MapReduce 4: the tiles' candidates merged into each item's list, and written with names."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mr.columns import Array, Texts, offsets_of, take, text_scalar, texts_of, to_arrow
from mr.kernels.grouping import count_codes
from mr.kernels.spans import take_texts
from mr.records import Manifest, Part, Piece, Source
from mr.related.lists import TIERS, Lists, best_candidates, blocks_of, stacked
from mr.related.postings import read_items, read_tally
from mr.tables.cells import replace_where
from mr.tables.job import TableJob
from mr.tables.names import names_of
from mr.tables.results import BATCH_ROWS, Batch, write_result
from mr.tables.tsv import as_cells, decimal_cells, integer_cells


class ListsJob(TableJob):
    """The base of jobs that publish something made from the lists."""

    items: Manifest
    weights: Manifest | None = None
    candidates: Manifest
    fill: Manifest | None = None
    names: Source
    top: int
    result: str

    @property
    def tiers(self) -> dict[str, Manifest]:
        return {tier: getattr(self, tier) for tier in TIERS if getattr(self, tier)}


class TopRelatedJob(ListsJob):
    """map     one item block's candidates -> ("lists", its items' lists in the order of ids)
    reduce  all blocks' lists -> the "result", and a "catalogue" of all items for look-ups
    """

    postings: Manifest

    def splits(self) -> list[tuple[int, list[Piece]]]:
        return blocks_of(self.tiers) or [(0, [])]

    def map_split(self, split: tuple[int, list[Piece]]) -> Iterator[tuple[str, tuple[int, Piece]]]:
        lists = best_candidates(self, *split, read_items(self, self.items).array("rank"), self.top)
        yield "lists", (split[0], self.write("lists", lists._asdict()))

    def reduce_key(self, key: str, values: list[tuple[int, Piece]]) -> Iterator[Part]:
        ids = read_items(self, self.items).texts("ids")
        names, accounts = names_of(self, ids, self.names)
        yield from accounts

        files = [self.read(piece) for _, piece in sorted(values, key=lambda value: value[0])]
        ends = [offsets_of(count_codes(file.array("owners"), len(ids))) for file in files]
        all_ends: Array = np.sum(ends, axis=0)
        cuts = np.searchsorted(all_ends, np.arange(BATCH_ROWS, all_ends[-1], BATCH_ROWS))
        spans = list(itertools.pairwise([0, *np.unique(cuts).tolist(), len(ids)]))
        batch, list_sizes = self.batch_maker(ids, names), np.zeros(len(ids), np.int64)

        def batches() -> Iterator[Batch]:
            for first, last in spans:
                blocks = [
                    Lists(*(file.array(name, end[first], end[last]) for name in Lists._fields))
                    for file, end in zip(files, ends, strict=True)
                ]
                lists = stacked(blocks, first, last, self.top)
                list_sizes[first:last] = count_codes(lists.owners - np.uint32(first), last - first)
                columns, cells = batch(lists.owners, lists.entries)
                yield {**columns, **self.origin_column(lists.tiers)}, cells
                self.advance(1 / len(spans))

        yield write_result(self, self.result, batches())
        yield self.catalogue(ids, names, list_sizes)

    def methods(self) -> dict[str, dict[str, Any]]:
        """By tier, the method of those that were computed."""
        return {
            tier: part.facts
            for tier, manifest in self.tiers.items()
            for part in manifest.of_kind("method")
        }

    def origin_column(self, tiers: Array) -> dict[str, Texts]:
        methods = self.methods()
        origins = texts_of(methods[tier]["measure"] if tier in methods else "" for tier in TIERS)
        return {"origin": take(origins, tiers)}

    def batch_maker(self, ids: Texts, names: Texts) -> Callable[[Array, Array], Batch]:
        """What gives the result's columns for some owners and their entries."""
        cells = as_cells(ids), as_cells(names)
        return lambda owners, entries: (
            _parquet_columns(owners, entries, ids, names),
            functools.partial(_tsv_columns, owners, entries, *cells),
        )

    def users_by_rank(self) -> Array:
        ranks = read_items(self, self.items).array("rank")
        users = np.empty(len(ranks), np.int64)
        users[ranks] = read_tally(self, self.postings, "users")
        return users

    def catalogue(self, ids: Texts, names: Texts, list_sizes: Array) -> Part:
        users = self.users_by_rank()
        columns = [ids, names, to_arrow(users), to_arrow(list_sizes)]
        table = pa.Table.from_arrays(columns, ["item", "name", "users", "list_size"])
        pieces: dict[str, Piece] = {}
        with self.create("items.parquet", pieces) as file:
            pq.write_table(table, file, BATCH_ROWS, use_dictionary=False, store_schema=False)
        counters = {**self.postings.counters(), "covered": int(np.count_nonzero(list_sizes))}
        counters["items"] = int(np.count_nonzero(users + list_sizes))  # tags can bring in more
        facts = {"methods": self.methods(), "postings": self.postings.step}
        return Part("catalogue", 0, pieces, counters, facts)


class KeptListsJob(TopRelatedJob):
    def reduce_key(self, key: str, values: list[tuple[int, Piece]]) -> Iterator[Part]:
        for part in super().reduce_key(key, values):
            yield replace(part, kind="lists", counters={}) if part.kind == "result" else part


def _parquet_columns(
    owners: Array, entries: Array, ids: Texts, names: Texts
) -> dict[str, pa.Array]:
    return {
        "item": take_texts(ids, owners),
        "related_item": take_texts(ids, entries["other"]),
        "score": to_arrow(entries["score"]),
        "common_users": to_arrow(entries["support"].astype(np.int64)),
        "name": take_texts(names, entries["other"]),
    }


def _tsv_columns(owners: Array, entries: Array, ids: Texts, names: Texts) -> list[Texts]:
    """Each list starts with the row: item, item, 1, 0, its name."""
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    is_head = np.insert(np.zeros(len(owners), bool), starts, True)
    others = np.insert(entries["other"], starts, owners[starts])
    scores = decimal_cells(np.insert(entries["score"], starts, 1), 4)
    return [
        take_texts(ids, np.insert(owners, starts, owners[starts])),
        take_texts(ids, others),
        replace_where(scores, is_head, text_scalar("1")),
        integer_cells(np.insert(entries["support"], starts, 0)),
        take_texts(names, others),
    ]
