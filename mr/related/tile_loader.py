"""Building a tile from the stored postings of all partitions."""

from typing import NamedTuple

import numpy as np

from mr.arrays import ArrayFile
from mr.columns import Array, offsets_of
from mr.job import BlockJob
from mr.kernels.grouping import count_codes, gather
from mr.records import Piece
from mr.related.decimals import WHOLE
from mr.related.grid import Grid
from mr.related.heads import empty_heads, fill_heads, strips_before
from mr.related.postings import Postings
from mr.related.strips import HIGHEST_LEVEL
from mr.related.tiles import Block, Tile, add_squares, add_visits, visit_dtype

_LONG_VISIT = 24  # entries


class Share(NamedTuple):
    """One partition's part in a tile. On the diagonal, both pieces are the same."""

    rows: Piece
    columns: Piece
    levels: list[float] | None


class TileLoader:
    def __init__(
        self, job: BlockJob, grid: Grid | None, scale: float | None, *, with_squares: bool
    ) -> None:
        """Values become the grid's levels, or else whole numbers by `scale`, or stay floats."""
        self._job, self._grid, self._scale, self._with_squares = job, grid, scale, with_squares
        self._dtype = np.dtype(np.uint8 if grid else WHOLE if scale else np.float64)

    def load(
        self, rows: Block, columns: Block, shares: list[Share], users: Array, meetings: Array
    ) -> tuple[Tile, Array]:
        """The tile, and by item number the sum of squared values, if that was asked for."""
        job = self._job
        files = job.in_threads(job.read, [share.columns for share in shares])
        bases = offsets_of(np.array([file.length("items") for file in files]))
        firsts = offsets_of(np.array([file.length("offsets") - 1 for file in files]))
        visit_offsets = offsets_of(users[slice(*rows)])
        width = columns[1] - columns[0]
        head_rows = self._head_rows(rows, columns, users, meetings)
        tile = Tile(
            first_row=rows[0],
            first_column=columns[0],
            column_count=width,
            visit_offsets=visit_offsets,
            visits=np.empty(visit_offsets[-1], visit_dtype(self._dtype)),
            columns=np.empty(bases[-1], np.uint32 if width > 1 << 16 else np.uint16),
            values=np.empty(bases[-1], self._dtype),
            heads=empty_heads(head_rows, firsts[-1], bases[-1]),
        )

        def read(at: int) -> tuple[Postings, Postings, Array]:
            place, share = slice(bases[at], bases[at + 1]), shares[at]
            of_rows = of_columns = self._read(files[at], share, tile.values[place])
            tile.columns[place] = of_columns.items  # any past the block wrap, and get no visit
            if tile.heads.rows:
                free, full = strips_before(bases[at]), strips_before(bases[at + 1])
                of_user = tile.heads.of_user[firsts[at] : firsts[at + 1]]
                fill_heads(of_columns, width, bases[at], free, full, of_user, tile.heads.strips)
            if rows != columns:
                file = job.read(share.rows)
                of_rows = self._read(file, share, np.empty(file.length("items"), self._dtype))
            return of_rows, of_columns, count_codes(of_rows.items, len(users))

        squares, cursors = np.zeros(len(users)), visit_offsets[:-1].astype(np.uint32)
        for first in range(0, len(shares), job.resources.threads):
            wave = range(first, min(first + job.resources.threads, len(shares)))
            filings = []
            for at, (of_rows, of_columns, counts) in zip(
                wave, job.in_threads(read, wave), strict=True
            ):
                filings.append((of_rows, of_columns.offsets, bases[at], firsts[at], cursors))
                cursors = cursors + counts[: len(cursors)].astype(np.uint32)
                if self._with_squares:  # in the order of users, so that sums never depend on tiles
                    origin = self._grid.origin if self._grid else 0.0
                    for block, postings in {rows: of_rows, columns: of_columns}.items():
                        add_squares(postings.items, postings.values, origin, squares[slice(*block)])
            job.in_threads(lambda filing: add_visits(*filing, tile), filings)
        return tile, squares

    def _head_rows(self, rows: Block, columns: Block, users: Array, meetings: Array) -> int:
        """About as many as have long visits, and enough of them to meet most of their columns."""
        if not self._grid or max(self._grid.levels.values()) > HIGHEST_LEVEL:
            return 0
        ends, entries = np.minimum(np.arange(*rows), columns[1]), offsets_of(users)
        additions = meetings[slice(*rows)] * ((entries[ends] - entries[columns[0]]) / entries[-1])
        least = np.maximum(ends - columns[0], _LONG_VISIT * users[slice(*rows)])
        return int(np.count_nonzero(additions > least))

    def _read(self, file: ArrayFile, share: Share, values: Array) -> Postings:
        if self._grid and len(self._grid.levels) == 1:
            values[:] = 0
        elif share.levels is not None:
            values[:] = gather(self._converted(np.array(share.levels)), file.array("values"))
        elif self._scale:
            values[:] = self._converted(file.array("values"))
        else:
            file.read_into(values, "values")
        return Postings(file.array("offsets"), file.array("items"), values)

    def _converted(self, values: Array) -> Array:
        if self._grid:
            return np.array([self._grid.levels[value] for value in values.tolist()], self._dtype)
        return np.rint(values * self._scale).astype(self._dtype) if self._scale else values
