"""Fields as 128-bit digests, so that no step stores an address, a name or a user agent."""

import numpy as np

from mr.columns import Array, Texts, texts_from_buffers
from mr.kernels.intrinsics import load_word
from mr.kernels.jit import inlined

Digest = tuple[np.uint64, np.uint64]

_ODD = np.uint64(0xD1342543DE82EF95), np.uint64(0x9E3779B97F4A7C15)
FRESH = _ODD


def as_keys(words: Array) -> Texts:
    """Each row of 64-bit words as one key. These texts are not UTF-8, and are never shown."""
    offsets = np.arange(len(words) + 1) * 8 * words.shape[1]
    return texts_from_buffers(offsets, words.reshape(-1).view(np.uint8))


@inlined
def digest_of(state: Digest, text: Array, start: int, stop: int) -> Digest:
    """Of all that went into `state`, and then this span."""
    state = _absorb(state, np.uint64(stop - start))
    while stop - start > 8:
        state, start = _absorb(state, load_word(text, start)), start + 8
    last = load_word(text, start) << np.uint64(8 * (start + 8 - stop) & 63)
    return _absorb(state, last if stop > start else np.uint64(0))


@inlined
def _absorb(state: Digest, word: np.uint64) -> Digest:
    first, second = (state[0] ^ word) * _ODD[0], (state[1] + word) * _ODD[1]
    return first ^ (first >> np.uint64(32)), second ^ (second >> np.uint64(29))
