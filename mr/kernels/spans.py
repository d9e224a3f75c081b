"""Hashing, numbering and copying spans of bytes: span i is text[starts[i] : stops[i]].

Spans are read eight bytes at a time, so `text` must end with PADDING spare bytes.
"""

import numpy as np

from mr.columns import Array, Texts, offsets_of, text_buffers, texts_from_buffers
from mr.kernels.intrinsics import load_word, prefetch
from mr.kernels.jit import inlined, kernel

PADDING = 8
_LONG = np.uint64(1 << 63)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 / φ
_LOOKAHEAD = 16


def number_spans(text: Array, starts: Array, stops: Array) -> tuple[Array, Texts]:
    """Each span's code, and the distinct spans in order of first appearance."""
    keys = np.empty(len(starts), np.uint64)
    _make_keys(text, starts, stops, keys)
    codes, firsts = np.empty((2, len(starts)), np.uint32)
    row, distinct, bits = 0, 0, 13
    while row < len(starts):
        table = np.zeros((1 << bits, 2), np.uint64)
        row, distinct = _number(
            text, starts, stops, keys, table, bits, codes, firsts, row, distinct
        )
        bits += 3 if bits < 19 else 1
    return codes, copy_spans(text, starts[firsts[:distinct]], stops[firsts[:distinct]])


def copy_spans(text: Array, starts: Array, stops: Array) -> Texts:
    offsets = offsets_of(stops - starts)
    data = np.empty(offsets[-1], np.uint8)
    _copy(text, starts, stops, data)
    return texts_from_buffers(offsets, data)


def hash_texts(texts: Texts) -> Array:
    """64 well-mixed bits for each text. Stored pieces are ordered by them: they cannot change."""
    offsets, data = text_buffers(texts)
    bounds = offsets.astype(np.uint32)
    keys = np.empty(len(texts), np.uint64)
    _make_keys(np.concatenate([data, np.zeros(PADDING, np.uint8)]), bounds[:-1], bounds[1:], keys)
    for _ in range(2):
        keys *= _GOLDEN
        keys ^= keys >> np.uint64(32)
    return keys


@inlined
def _short_key(text: Array, start: int, length: int) -> np.uint64:
    kept = (np.uint64(1) << np.uint64(8 * length)) - np.uint64(1)
    return np.uint64((load_word(text, start) & kept) | np.uint64(length << 56))


@kernel
def _make_keys(text: Array, starts: Array, stops: Array, keys: Array) -> None:
    """A span under 8 bytes is its own key. A longer one gets a hash, with the top bit set."""
    for row in range(len(starts)):
        start, stop = np.int64(starts[row]), np.int64(stops[row])
        if stop - start < 8:
            keys[row] = _short_key(text, int(start), int(stop - start))
            continue
        key = np.uint64(stop - start)
        for at in range(start, stop, 8):
            key = (key ^ load_word(text, min(at, stop - 8))) * _GOLDEN
            key ^= key >> np.uint64(29)
        keys[row] = key | _LONG


@inlined
def _same_long_span(text: Array, starts: Array, stops: Array, row: int, other: int) -> bool:
    start, other_start = np.int64(starts[row]), np.int64(starts[other])
    length = stops[row] - start
    if stops[other] - other_start != length:
        return False
    for step in range(0, length, 8):
        at = min(step, length - 8)
        if load_word(text, start + at) != load_word(text, other_start + at):
            return False
    return True


@kernel
def _number(
    text: Array,
    starts: Array,
    stops: Array,
    keys: Array,
    table: Array,
    bits: int,
    codes: Array,
    firsts: Array,
    first_row: int,
    distinct: int,
) -> tuple[int, int]:
    """Go on from `first_row` until the table, whose slots are (key, code + 1), is too full."""
    shift, mask, one = np.uint64(64 - bits), np.uint64(len(table) - 1), np.uint64(1)
    limit = len(table) >> (3 if bits < 18 else 1)  # a small table is kept sparse: fewer probes
    for code in range(distinct):
        slot = (keys[firsts[code]] * _GOLDEN) >> shift
        while table[slot, 1]:
            slot = (slot + one) & mask
        table[slot, 0], table[slot, 1] = keys[firsts[code]], code + 1
    for row in range(max(first_row, 0), len(keys)):
        ahead = keys[min(row + _LOOKAHEAD, len(keys) - 1)]
        prefetch(table, ((ahead * _GOLDEN) >> shift) << one)
        key = keys[row]
        slot = (key * _GOLDEN) >> shift
        while table[slot, 1] and not (
            table[slot, 0] == key
            and (
                key < _LONG
                or _same_long_span(text, starts, stops, row, firsts[table[slot, 1] - one])
            )
        ):
            slot = (slot + one) & mask
        if not table[slot, 1]:
            if distinct >= limit:
                return row, distinct
            firsts[distinct] = row
            distinct += 1
            table[slot, 0], table[slot, 1] = key, distinct
        codes[row] = table[slot, 1] - one
    return len(keys), distinct


@kernel
def _copy(text: Array, starts: Array, stops: Array, data: Array) -> None:
    filled = 0
    for row in range(len(starts)):
        for at in range(starts[row], stops[row]):
            data[filled] = text[at]
            filled += 1
