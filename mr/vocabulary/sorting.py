"""Sorting and searching texts by their UTF-8 bytes."""

import numpy as np
import pyarrow.compute as pc

from mr.columns import Array, Texts, inverse, text_buffers, to_numpy
from mr.kernels.grouping import gather
from mr.kernels.intrinsics import load_word
from mr.kernels.jit import kernel, subroutine
from mr.kernels.spans import number_texts, padded_buffers, take_texts


def rank_texts(texts: Texts) -> tuple[Array, Texts]:
    """Each text's rank, and the distinct texts in order."""
    return rank_coded(*number_texts(texts))


def rank_coded(codes: Array, distinct: Texts) -> tuple[Array, Texts]:
    """The same, for texts that are already codes into distinct ones."""
    order = sort_order(distinct)
    return gather(inverse(order), codes), take_texts(distinct, order)


def sort_order(texts: Texts) -> Array:
    """Sorts the first eight bytes as a number. Only ties are compared as text."""
    heads = np.empty(len(texts), np.uint64)
    _first_words(*padded_buffers(texts), heads)
    order = np.argsort(heads.byteswap(inplace=True))
    heads = heads[order]
    same = np.concatenate([[False], heads[1:] == heads[:-1], [False]])
    if len(places := np.flatnonzero(same[1:] | same[:-1])):
        tied = order[places]
        order[places] = tied[to_numpy(pc.sort_indices(take_texts(texts, tied)))]
    return order


def count_below(ordered: Texts, bounds: Texts) -> Array:
    """For each bound, how many of the ordered texts come before it."""
    counts = np.empty(len(bounds), np.int64)
    _bisect(*text_buffers(ordered), *text_buffers(bounds), counts)
    return counts


@kernel
def _first_words(offsets: Array, data: Array, words: Array) -> None:
    for row in range(len(words)):
        length = offsets[row + 1] - offsets[row]
        kept = (np.uint64(1) << np.uint64(8 * length)) - np.uint64(1)
        words[row] = load_word(data, offsets[row]) & (kept if length < 8 else ~np.uint64(0))


@subroutine
def _is_before(text: Array, other: Array) -> bool:
    for at in range(min(len(text), len(other))):
        if text[at] != other[at]:
            return bool(text[at] < other[at])
    return len(text) < len(other)


@kernel
def _bisect(offsets: Array, data: Array, starts: Array, bounds: Array, counts: Array) -> None:
    for row in range(len(counts)):
        bound = bounds[starts[row] : starts[row + 1]]
        low, high = 0, len(offsets) - 1
        while low < high:
            middle = (low + high) // 2
            if _is_before(data[offsets[middle] : offsets[middle + 1]], bound):
                low = middle + 1
            else:
                high = middle
        counts[row] = low
