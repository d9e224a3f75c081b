"""BM25 weights, with an item as the document and its users as the terms."""

import numpy as np

from mr.columns import Array
from mr.kernels.grouping import gather
from mr.kernels.weights import bm25_weight
from mr.related.postings import Postings


def bm25_weighted(postings: Postings, totals: Array, item_count: int) -> Postings:
    """A negative value counts as 0. `totals` has each item's sum of values."""
    sizes, values = np.diff(postings.offsets), np.maximum(postings.values, 0)
    lengths = gather(totals, postings.items) / (totals.sum() / item_count or 1)
    idf = np.repeat(np.log(item_count / sizes), sizes)
    return postings._replace(values=bm25_weight(values, idf, lengths))
