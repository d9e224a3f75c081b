"""Visitors as 128-bit digests, so that no step stores an address, a name or a user agent."""

import numpy as np

from mr.also_viewed.log_fields import AGENT, HOST, USER, LogFields
from mr.columns import Array, Texts, texts_from_buffers
from mr.kernels.intrinsics import load_word
from mr.kernels.jit import inlined, kernel

_ODD = np.uint64(0xD1342543DE82EF95), np.uint64(0x9E3779B97F4A7C15)


def visitors_of(text: Array, fields: LogFields, lines: Array) -> Texts:
    """The logged-in user, or else the host together with its user agent."""
    digests = np.empty((len(lines), 2), np.uint64)
    _digest(text, fields.starts, fields.stops, lines, digests)
    return as_keys(digests)


def as_keys(words: Array) -> Texts:
    """Each row of 64-bit words as one key. These texts are not UTF-8, and are never shown."""
    offsets = np.arange(len(words) + 1) * 8 * words.shape[1]
    return texts_from_buffers(offsets, words.reshape(-1).view(np.uint8))


@kernel
def _digest(text: Array, starts: Array, stops: Array, lines: Array, digests: Array) -> None:
    for row in range(len(lines)):
        line, state = lines[row], _ODD
        logged_in = stops[USER, line] > starts[USER, line]
        for field in (USER, HOST, AGENT):
            if logged_in != (field == USER):
                continue
            start, stop = np.int64(starts[field, line]), np.int64(stops[field, line])
            state = _absorb(state, np.uint64((stop - start) << 8 | field))
            for at in range(start, stop, 8):
                spare_bits = np.uint64(8 * max(int(at + 8 - stop), 0))
                state = _absorb(state, load_word(text, at) << spare_bits >> spare_bits)
        digests[row, 0], digests[row, 1] = state


@inlined
def _absorb(state: tuple[np.uint64, np.uint64], word: np.uint64) -> tuple[np.uint64, np.uint64]:
    first, second = (state[0] ^ word) * _ODD[0], (state[1] + word) * _ODD[1]
    return first ^ (first >> np.uint64(32)), second ^ (second >> np.uint64(29))
