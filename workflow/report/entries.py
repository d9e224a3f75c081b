"""The entries of chosen lists, as numbers."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.columns import Array, Texts, offsets_of, text_scalar, to_arrow, to_numpy
from workflow.lookups.rows import texts, whole


class Entries(NamedTuple):
    """List i is rows[offsets[i] : offsets[i + 1]]."""

    rows: pa.Table
    offsets: Array
    were_cut: bool

    def scores(self) -> list[int]:
        """In ten-thousandths, rounded as in the TSV."""
        return np.rint(to_numpy(whole(self.rows["score"])) * 1e4).astype(np.int64).tolist()  # type: ignore[no-any-return]


def entries_of(rows: pa.Table, owners: Texts, top: int) -> Entries:
    """The first `top` rows of each owner, whom the first column names, in the order of `owners`."""
    owner = to_numpy(pc.index_in(texts(rows.column(0)), value_set=owners))
    order, sizes = np.argsort(owner, kind="stable"), np.bincount(owner, minlength=len(owners))
    ranks = np.arange(len(order)) - offsets_of(sizes)[owner[order]]
    shown = order[ranks < top]
    offsets = offsets_of(np.minimum(sizes, top))
    return Entries(rows.take(to_arrow(shown)), offsets, len(shown) < len(order))


def names_unless_ids(ids: Texts, names: Texts) -> list[str]:
    return list(pc.if_else(pc.equal(ids, names), text_scalar(""), names).to_pylist())
