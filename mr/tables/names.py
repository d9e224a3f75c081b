"""Giving ids their display names."""

from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from mr.columns import Texts, to_numpy
from mr.records import Part, Schema, Source
from mr.tables.job import TableJob
from mr.tables.schemas import NAMES


def names_of(
    job: TableJob,
    ids: Texts,
    source: Source,
    schema: Schema = NAMES,
    canonical: Callable[[Texts], Texts] = lambda ids: ids,
) -> tuple[Texts, list[Part]]:
    """An id without a name shows itself. One with several gets the first in byte order."""
    if not source.files:
        return ids, []
    (known, names), accounts = job.read_lookup(source, schema)
    known = canonical(known)
    if len(pc.unique(known)) < len(known):
        order = pc.sort_indices(names)
        known, names = known.take(order), names.take(order)
    found = pc.index_in(ids, value_set=known)
    unnamed = int(np.count_nonzero(to_numpy(found.is_null())))
    accounts.append(Part("unnamed", source.option, counters={f"{source.option}_missing": unnamed}))
    return pc.coalesce(names.take(found), ids), accounts
