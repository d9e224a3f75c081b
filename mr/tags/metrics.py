"""How good rankings are, from the ranks of the items that should be at their top."""

import numpy as np

from mr.columns import Array
from mr.tags.profiles import profile_of_entry

_DEPTHS = (5, 10, 20)


def metrics_by_user(offsets: Array, ranks: Array, wanted: Array) -> dict[str, Array]:
    """User u wants wanted[u] items. Those ranked at all are at ranks[offsets[u] : offsets[u + 1]].

    Ranks start at 1 and rise. A user who wants nothing gets zeros.
    """
    users, divisors = profile_of_entry(offsets), np.maximum(wanted, 1)
    found = 1 + np.arange(len(ranks)) - offsets[users]

    def summed(terms: Array) -> Array:
        return np.bincount(users, terms, len(wanted))

    ideal = np.cumsum(1 / np.log2(np.arange(divisors.max()) + 2))[divisors - 1]
    return {
        **{f"p@{depth}": summed(ranks <= depth) / depth for depth in _DEPTHS},
        "map": summed(found / ranks) / divisors,
        "ndcg": summed(1 / np.log2(ranks + 1)) / ideal,
    }
