"""MapReduce 4: the tiles' candidates merged into each item's list, and written with names."""

import functools
import itertools
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mr.columns import Array, Texts, offsets_of, take, text_scalar, to_arrow
from mr.kernels.grouping import count_codes, gather, group_rows
from mr.kernels.top_lists import ENTRY, best_of
from mr.records import Manifest, Part, Piece, Source
from mr.tables.cells import replace_where
from mr.tables.job import TableJob
from mr.tables.names import names_of
from mr.tables.results import BATCH_ROWS, Batch, write_result
from mr.tables.tsv import as_cells, decimal_cells, integer_cells


class TopRelatedJob(TableJob):
    """map     one item block's candidates -> ("lists", its items' lists in the order of ids)
    reduce  all blocks' lists -> the "result", and a "catalogue" of all items for look-ups
    """

    items: Manifest
    postings: Manifest
    candidates: Manifest
    names: Source
    top: int
    result: str

    def splits(self) -> list[list[Piece]]:
        blocks = itertools.groupby(self.candidates.of_kind("candidates"), lambda part: part.key[0])
        return [[part.pieces["candidates"] for part in parts] for _, parts in blocks] or [[]]

    def map_split(self, split: list[Piece]) -> Iterator[tuple[str, Piece]]:
        ranks = self.read(self.items.part("items").pieces["items"]).array("rank")
        owners, entries = np.empty(0, np.uint32), np.empty(0, ENTRY)
        for first in range(0, len(split), 4):  # a few at a time, to bound the memory
            files = [self.read(piece) for piece in split[first : first + 4]]
            owners = np.concatenate([owners, *(gather(ranks, f.array("items")) for f in files)])
            entries = np.concatenate([entries, *(file.array("entries") for file in files)])
            owners, entries = best_of(owners, entries, len(ranks), self.top)
        yield "lists", self.write("lists", {"owners": owners, "entries": entries})

    def reduce_key(self, key: str, values: list[Piece]) -> Iterator[Part]:
        items = self.read(self.items.part("items").pieces["items"])
        ids = items.texts("ids")
        names, accounts = names_of(self, ids, self.names)
        yield from accounts

        files = [self.read(piece) for piece in values]
        ends = [offsets_of(count_codes(file.array("owners"), len(ids))) for file in files]
        all_ends: Array = np.sum(ends, axis=0)
        cuts = np.searchsorted(all_ends, np.arange(BATCH_ROWS, all_ends[-1], BATCH_ROWS))
        spans = list(itertools.pairwise([0, *np.unique(cuts).tolist(), len(ids)]))
        batch = self.batch_maker(ids, names)

        def batches() -> Iterator[Batch]:
            for first, last in spans:
                places = [(f, end[first], end[last]) for f, end in zip(files, ends, strict=True)]
                owners = np.concatenate([f.array("owners", *place) for f, *place in places])
                entries = np.concatenate([f.array("entries", *place) for f, *place in places])
                order, _ = group_rows(owners - np.uint32(first), last - first)
                yield batch(gather(owners, order), gather(entries, order))
                self.advance(1 / len(spans))

        yield write_result(self, self.result, batches())
        yield self.catalogue(ids, names, np.diff(all_ends))

    def batch_maker(self, ids: Texts, names: Texts) -> Callable[[Array, Array], Batch]:
        """What gives the result's columns for some owners and their entries."""
        cells = as_cells(ids), as_cells(names)
        return lambda owners, entries: (
            _parquet_columns(owners, entries, ids, names),
            functools.partial(_tsv_columns, owners, entries, *cells),
        )

    def users_by_rank(self) -> Array:
        ranks = self.read(self.items.part("items").pieces["items"]).array("rank")
        users = np.empty(len(ranks), np.int64)
        users[ranks] = self.read(self.postings.part("tally").pieces["tally"]).array("users")
        return users

    def catalogue(self, ids: Texts, names: Texts, list_sizes: Array) -> Part:
        columns = [ids, names, to_arrow(self.users_by_rank()), to_arrow(list_sizes)]
        table = pa.Table.from_arrays(columns, ["item", "name", "users", "list_size"])
        pieces: dict[str, Piece] = {}
        with self.create("items.parquet", pieces) as file:
            pq.write_table(table, file, BATCH_ROWS, use_dictionary=False, store_schema=False)
        return Part("catalogue", 0, pieces, {"covered": int(np.count_nonzero(list_sizes))})


def _parquet_columns(
    owners: Array, entries: Array, ids: Texts, names: Texts
) -> dict[str, pa.Array]:
    return {
        "item": take(ids, owners),
        "related_item": take(ids, entries["other"]),
        "score": to_arrow(entries["score"]),
        "common_users": to_arrow(entries["support"].astype(np.int64)),
        "name": take(names, entries["other"]),
    }


def _tsv_columns(owners: Array, entries: Array, ids: Texts, names: Texts) -> list[Texts]:
    """Each list starts with the row: item, item, 1, 0, its name."""
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    is_head = np.insert(np.zeros(len(owners), bool), starts, True)
    others = np.insert(entries["other"], starts, owners[starts])
    scores = decimal_cells(np.insert(entries["score"], starts, 1), 4)
    return [
        take(ids, np.insert(owners, starts, owners[starts])),
        take(ids, others),
        replace_where(scores, is_head, text_scalar("1")),
        integer_cells(np.insert(entries["support"], starts, 0)),
        take(names, others),
    ]
