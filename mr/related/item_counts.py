"""MapReduce 1: the global item dictionary, with items numbered from the most popular down."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from mr.arrays import ArrayFile
from mr.columns import Array, Texts, inverse, join_texts, offsets_of
from mr.job import BlockJob
from mr.kernels.spans import PADDING, number_spans
from mr.records import Manifest, Part, Piece, Source
from mr.related.aliases import canonical_ids
from mr.tables.job import TableJob
from mr.tables.schemas import ALIASES
from mr.vocabulary.sorting import rank_texts


class ItemCountsJob(TableJob):
    """map     a group of parsed pieces -> ("items", the group's ids and row counts)
    reduce  all groups -> "items": ids (sorted); by number, rank (among the ids) and rows
                          "numbering" for each group: its pieces' item codes -> item numbers
    """

    role: ClassVar[str] = "item"  # the column to number

    rows: Manifest
    more_rows: Manifest | None = None  # whose items get numbers too
    aliases: Source

    def canonical(self, ids: Texts) -> tuple[Texts, list[Part]]:
        """The id that each one stands for, and the accounts of any file read for that."""
        if not self.aliases.files:
            return ids, []
        (aliases, targets), accounts = self.read_lookup(self.aliases, ALIASES)
        return canonical_ids(ids, aliases, targets), accounts

    def splits(self) -> list[list[Piece]]:
        tables = [self.rows, self.more_rows] if self.more_rows else [self.rows]
        pieces = [piece for table in tables for piece in table.pieces_named("rows")]
        to_fit = math.ceil(4 * sum(piece.size for piece in pieces) / self.resources.memory)
        return self.shared_out(pieces, at_least=to_fit)

    def map_split(self, split: list[Piece]) -> Iterator[tuple[str, Any]]:
        def merge(pieces: list[Piece]) -> tuple[str, Any]:
            files = [self.read(piece) for piece in pieces]
            text, bounds, offsets = _all_texts(files, f"{self.role}.ids")
            codes, distinct = number_spans(text, bounds[:-1], bounds[1:])
            rows = np.concatenate([file.array(f"{self.role}.rows") for file in files])
            group = {
                "ids": distinct,
                "rows": np.bincount(codes, rows, len(distinct)),
                "codes": codes,
                "offsets": offsets,
            }
            return "items", [[piece.path for piece in pieces], self.write("group", group)]

        groups = min(self.resources.threads, len(split))
        yield from self.in_threads(merge, [split[first::groups] for first in range(groups)])

    def reduce_key(self, key: str, values: list[tuple[list[str], Piece]]) -> Iterator[Part]:
        groups = [self.read(piece) for _, piece in values]
        all_ids, accounts = self.canonical(join_texts([group.texts("ids") for group in groups]))
        yield from accounts
        ranks, ids = rank_texts(all_ids)
        rows = np.bincount(ranks, np.concatenate([group.array("rows") for group in groups]))
        by_popularity = np.argsort(-rows, kind="stable").astype(np.uint32)
        items = {"ids": ids, "rank": by_popularity, "rows": rows[by_popularity].astype(np.int64)}
        yield Part("items", pieces={"items": self.write("items", items)}, facts={"count": len(ids)})

        numbers = inverse(by_popularity)[ranks]
        bounds = itertools.pairwise(offsets_of(np.array([g.length("rows") for g in groups])))
        for (paths, _), group, (start, stop) in zip(values, groups, bounds, strict=True):
            numbering = numbers[start:stop][group.array("codes")]
            piece = self.write("numbering", {"numbers": numbering})
            spans = dict(
                zip(paths, itertools.pairwise(group.array("offsets").tolist()), strict=True)
            )
            yield Part("numbering", paths[0], {"numbers": piece}, facts={"spans": spans})


def _all_texts(files: list[ArrayFile], name: str) -> tuple[Array, Array, Array]:
    """Their bytes, where each text starts, and each file's first text, with no copy made."""
    firsts = offsets_of(np.array([file.length(f"{name}.offsets") - 1 for file in files]))
    starts = offsets_of(np.array([file.length(f"{name}.data") for file in files]))
    text = np.empty(starts[-1] + PADDING, np.uint8)
    bounds = np.empty(firsts[-1] + 1, np.int64 if len(text) >> 32 else np.uint32)
    for at, file in enumerate(files):
        file.read_into(text[starts[at] : starts[at + 1]], f"{name}.data")
        bounds[firsts[at] : firsts[at + 1] + 1] = file.array(f"{name}.offsets") + starts[at]
    return text, bounds, firsts


def piece_numbering(job: BlockJob, items: Manifest, pieces: list[Piece]) -> list[Array]:
    """For each parsed piece, the item number of each of its codes."""
    numbers: dict[str, Array] = {}
    for part in items.of_kind("numbering"):
        group = job.read(part.pieces["numbers"]).array("numbers")
        numbers |= {path: group[slice(*span)] for path, span in part.facts["spans"].items()}
    return [numbers[piece.path] for piece in pieces]
