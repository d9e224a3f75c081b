"""Result rows that are some names and then a list of names, from their numbers."""

import itertools
from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from mr.columns import Array, Texts, offsets_of, to_arrow
from mr.kernels.spans import copy_spans
from mr.tables.results import Batch
from mr.tables.tsv import as_cells, list_cells
from mr.vocabulary.lookup import Vocabulary

_MEMORY_PER_BYTE = 32  # three batches, each as names, as Parquet and as TSV
_LARGEST_BATCH = 16 << 20


def named_lists(
    vocabulary: Vocabulary,
    keys: Mapping[str, Array],
    heading: str,
    offsets: Array,
    members: Array,
    memory: int,
) -> Iterator[Batch]:
    """Row i lists members[offsets[i] : offsets[i + 1]]. There is at least one batch."""
    text, starts, stops = vocabulary.spans(members)
    spans = {name: vocabulary.spans(numbers) for name, numbers in keys.items()}
    weights = 8 * offsets + offsets_of(stops - starts)[offsets]
    weights += sum(offsets_of(ends - begins) for _, begins, ends in spans.values())
    size = min(memory // _MEMORY_PER_BYTE + 1, _LARGEST_BATCH)
    cuts = np.flatnonzero(np.diff(weights[:-1] // size)) + 1
    for first, last in itertools.pairwise([0, *cuts, len(offsets) - 1]):
        rows, listed = slice(first, last), slice(offsets[first], offsets[last])
        names = {name: copy_spans(own, a[rows], b[rows]) for name, (own, a, b) in spans.items()}
        entries = copy_spans(text, starts[listed], stops[listed])
        bounds = to_arrow(offsets[first : last + 1] - offsets[first])
        yield _batch(names, heading, pa.LargeListArray.from_arrays(bounds, entries))


def _batch(names: dict[str, Texts], heading: str, lists: pa.LargeListArray) -> Batch:
    return names | {heading: lists}, lambda: [*map(as_cells, names.values()), list_cells(lists)]
