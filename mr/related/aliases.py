"""Replacing other spellings of an id by the id itself."""

import numpy as np
import pyarrow.compute as pc

from mr.columns import Array, Texts, join_texts, take
from mr.vocabulary.sorting import rank_texts


def canonical_ids(ids: Texts, aliases: Texts, targets: Texts) -> Texts:
    """Chains are followed, and a cycle goes to its smallest id, as does a choice of targets."""
    codes, known = rank_texts(join_texts([aliases, targets]))
    ends = take(known, _chain_ends(codes[: len(aliases)], codes[len(aliases) :], len(known)))
    return pc.coalesce(ends.take(pc.index_in(ids, value_set=known)), ids)


def _chain_ends(aliases: Array, targets: Array, count: int) -> Array:
    itself = np.arange(count)
    moves = aliases != targets
    ahead = np.full(count, count)
    np.minimum.at(ahead, aliases[moves], targets[moves])
    ahead = np.where(ahead == count, itself, ahead)
    smallest_on_the_way = itself
    for _ in range(count.bit_length()):  # each round doubles the distance covered
        smallest_on_the_way = np.minimum(smallest_on_the_way, smallest_on_the_way[ahead])
        ahead = ahead[ahead]
    return smallest_on_the_way[ahead]  # type: ignore[no-any-return]
