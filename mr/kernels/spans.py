"""Hashing, numbering and copying spans of bytes: span i is text[starts[i] : stops[i]].

Spans are read eight bytes at a time, so `text` must end with PADDING spare bytes.
"""

import numpy as np

from mr.columns import Array, Texts, encode, offsets_of, text_buffers, texts_from_buffers
from mr.kernels.intrinsics import copy_word, load_word, prefetch
from mr.kernels.jit import inlined, kernel

PADDING = 8
_LONG = np.uint64(1 << 63)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 / φ
_LOOKAHEAD = 16


def number_spans(text: Array, starts: Array, stops: Array) -> tuple[Array, Texts]:
    """Each span's code, and the distinct spans in order of first appearance."""
    codes, firsts = number_keys(keys_of(text, starts, stops))
    offsets, data = _copied(text, starts.take(firsts), stops.take(firsts))
    if not _all_match(text, starts, stops, codes, offsets, data):  # two spans have one hash
        return encode(copy_spans(text, starts, stops))
    return codes, texts_from_buffers(offsets, data)


def number_texts(texts: Texts) -> tuple[Array, Texts]:
    """Like `encode`, and quicker for many distinct texts."""
    offsets, text = padded_buffers(texts)
    if len(text) >> 32:
        return encode(texts)
    bounds = offsets.astype(np.uint32)
    return number_spans(text, bounds[:-1], bounds[1:])


def padded_buffers(texts: Texts) -> tuple[Array, Array]:
    offsets, data = text_buffers(texts)
    return offsets, np.concatenate([data, np.zeros(PADDING, np.uint8)])


def number_keys(keys: Array) -> tuple[Array, Array]:
    """Each uint64's code, in order of first appearance, and the first row with each code."""
    codes, firsts = np.empty(len(keys), np.uint32), np.empty(len(keys), np.uint32)
    row, distinct, bits = 0, 0, 13
    while row < len(keys):
        table = np.zeros((1 << bits, 2), np.uint64)
        row, distinct = _number(keys, table, bits, codes, firsts, row, distinct)
        del table
        # Enough for new keys to go on coming at this rate, but at most eight times the size.
        bits = min(max((distinct * len(keys) // row).bit_length() + 1, bits + 1), bits + 3)
    return codes, firsts[:distinct]


def copy_spans(text: Array, starts: Array, stops: Array) -> Texts:
    """This one needs no padding."""
    return texts_from_buffers(*_copied(text, starts, stops))


def take_texts(texts: Texts, rows: Array) -> Texts:
    """Like `take`, and quicker for many rows in no order. They must be in range."""
    return copy_spans(*spans_of(texts, rows))


def spans_of(texts: Texts, rows: Array) -> tuple[Array, Array, Array]:
    """The bytes of a column, and the starts and stops of these rows in them."""
    starts, stops = np.empty((2, len(rows)), np.int64)
    if not len(rows):
        return np.empty(0, np.uint8), starts, stops
    _, offset_buffer, data = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(texts) + 1, texts.offset * 8)
    _gather_spans(offsets, np.ascontiguousarray(rows, np.uint32), starts, stops)
    return np.frombuffer(data or bytearray(), np.uint8), starts, stops


def _copied(text: Array, starts: Array, stops: Array) -> tuple[Array, Array]:
    offsets = offsets_of(stops - starts)
    data = np.empty(offsets[-1] + 2 * PADDING, np.uint8)
    _copy(text, starts, stops, data)
    return offsets, data


def hash_texts(texts: Texts) -> Array:
    """64 well-mixed bits for each text. Stored pieces are ordered by them: they cannot change."""
    offsets, text = padded_buffers(texts)
    bounds = offsets.astype(np.uint32)
    return stirred(keys_of(text, bounds[:-1], bounds[1:]))


def keys_of(text: Array, starts: Array, stops: Array) -> Array:
    """A uint64 for each span. Only spans of eight bytes or more can share one and yet differ."""
    keys = np.empty(len(starts), np.uint64)
    _make_keys(text, starts, stops, keys)
    return keys


@inlined
def slot_of(key: np.uint64, shift: np.uint64) -> np.uint64:
    """In a table of 2^(64 − shift) slots."""
    return (key * _GOLDEN) >> shift


@inlined
def differences(text: Array, start: int, other: Array, other_start: int, length: int) -> np.uint64:
    """0 if two spans of this length, which is at least eight, are equal."""
    found = load_word(text, start + length - 8) ^ load_word(other, other_start + length - 8)
    for at in range(0, length - 8, 8):
        found |= load_word(text, start + at) ^ load_word(other, other_start + at)
    return found  # type: ignore[no-any-return]


def stirred(keys: Array) -> Array:
    """Spread each bit of 64-bit keys over the others, in place."""
    for _ in range(2):
        keys *= _GOLDEN
        keys ^= keys >> np.uint64(32)
    return keys


@inlined
def _short_key(text: Array, start: int, length: int) -> np.uint64:
    kept = (np.uint64(1) << np.uint64(8 * length)) - np.uint64(1)
    return np.uint64((load_word(text, start) & kept) | np.uint64(length << 56))


@inlined
def _mixed(key: np.uint64, word: np.uint64) -> np.uint64:
    key = (key ^ word) * _GOLDEN
    return key ^ (key >> np.uint64(29))


@kernel
def _make_keys(text: Array, starts: Array, stops: Array, keys: Array) -> None:
    """A span under 8 bytes is its own key. A longer one gets a hash, with the top bit set."""
    for row in range(len(starts)):
        start, stop = np.int64(starts[row]), np.int64(stops[row])
        length = stop - start
        # Up to 16 bytes go without a branch: the lengths of words would defeat its prediction.
        key = _mixed(np.uint64(length) * _GOLDEN, load_word(text, start))
        for at in range(start + 8, stop - 8, 8):
            key = _mixed(key, load_word(text, at))
        longer = _mixed(key, load_word(text, max(stop - 8, start)))
        hashed = (longer if length > 8 else key) | _LONG
        short = _short_key(text, int(start), int(length & 7))
        keys[row] = short if length < 8 else hashed


@kernel
def _number(
    keys: Array, table: Array, bits: int, codes: Array, firsts: Array, first_row: int, distinct: int
) -> tuple[int, int]:
    """Go on from `first_row` until the table, whose slots are (key, code + 1), is too full."""
    shift, mask, one = np.uint64(64 - bits), np.uint64(len(table) - 1), np.uint64(1)
    limit = len(table) >> (3 if bits < 18 else 1)  # a small table is kept sparse: fewer probes
    for code in range(distinct):
        ahead = keys[firsts[min(code + _LOOKAHEAD, distinct - 1)]]
        prefetch(table, slot_of(ahead, shift) << one)
        slot = slot_of(keys[firsts[code]], shift)
        while table[slot, 1]:
            slot = (slot + one) & mask
        table[slot, 0], table[slot, 1] = keys[firsts[code]], code + 1
    for row in range(max(first_row, 0), len(keys)):
        ahead = keys[min(row + _LOOKAHEAD, len(keys) - 1)]
        prefetch(table, slot_of(ahead, shift) << one)
        key = keys[row]
        slot = slot_of(key, shift)
        while table[slot, 1] and table[slot, 0] != key:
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
def _all_match(
    text: Array, starts: Array, stops: Array, codes: Array, offsets: Array, data: Array
) -> bool:
    """Whether each long span is the text of its code. Apart from numbering, loads can overlap."""
    found, last = np.uint64(0), len(codes) - 1
    for row in range(len(codes)):
        start, length = np.int64(starts[row]), np.int64(stops[row] - starts[row])
        if length >= 8:
            prefetch(offsets, codes[min(row + 2 * _LOOKAHEAD, last)])
            prefetch(data, offsets[codes[min(row + _LOOKAHEAD, last)]])
            other = offsets[codes[row]]
            if offsets[codes[row] + 1] - other != length:
                return False
            found |= differences(text, int(start), data, other, int(length))
    return not found


@kernel
def _copy(text: Array, starts: Array, stops: Array, data: Array) -> None:
    """Sixteen bytes at a time, where `text` has them. `data` has that many to spare."""
    filled = 0
    for row in range(len(starts)):
        prefetch(text, starts[min(row + _LOOKAHEAD, len(starts) - 1)])
        start, length = np.int64(starts[row]), int(np.int64(stops[row] - starts[row]))
        at = 0
        while at < length and start + at + 16 <= len(text):
            copy_word(data, filled + at, text, start + at)
            copy_word(data, filled + at + 8, text, start + at + 8)
            at += 16
        while at < length:
            data[filled + at] = text[start + at]
            at += 1
        filled += length


@kernel
def _gather_spans(offsets: Array, rows: Array, starts: Array, stops: Array) -> None:
    for at in range(len(rows)):
        starts[at], stops[at] = offsets[rows[at]], offsets[rows[at] + 1]
