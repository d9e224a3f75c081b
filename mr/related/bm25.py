"""BM25 weights, with an item as the document and its users as the terms."""

import numpy as np

from mr.columns import Array
from mr.kernels.grouping import gather
from mr.related.postings import Postings

K1, B = 2.0, 0.75


def bm25_weighted(postings: Postings, totals: Array, item_count: int) -> Postings:
    """ln(items / the user's items) · v (k1 + 1) / (v + k1 (1 − b + b · total / mean total))

    A negative value counts as 0. `totals` has each item's sum of values.
    """
    sizes, values = np.diff(postings.offsets), np.maximum(postings.values, 0)
    lengths = gather(totals, postings.items) / (totals.sum() / item_count or 1)
    saturated = values * (K1 + 1) / (values + K1 * (1 - B + B * lengths))
    return postings._replace(values=np.repeat(np.log(item_count / sizes), sizes) * saturated)
