"""The kernel that finds the fields of delimited lines."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mr.columns import Array
from mr.kernels.intrinsics import load_word
from mr.kernels.jit import inlined, kernel, subroutine
from mr.tables.cuts import LONGEST_LINE
from mr.tables.lines import Lines, count_line_ends

LF, CR, SPACE, QUOTE, HASH = b'\n\r "#'
BLANK = 0  # the width of a record that is empty, all separators, or a comment
NO_LINES, LINES_WITHOUT_SEPARATORS, ANY_LINES = range(3)  # what a field in quotes may join
_ONES, _TOP_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)


class Fields(NamedTuple):
    """One entry for each record. A wanted field that a record lacks is an empty span."""

    bounds: Array  # where each record starts, and where the last one ends
    widths: Array  # how many fields it has, up to its last that is not empty
    starts: Array  # [wanted field, record]
    stops: Array

    @classmethod
    def room_for(cls, lines: Lines, wanted: int) -> "Fields":
        """With one more row of spans, which takes the unwanted fields."""
        room = count_line_ends(lines.text[: lines.size + 1])
        spans = np.zeros((2, wanted + 1, room), np.uint32)
        return cls(np.empty(room + 1, np.uint32), np.empty(room, np.uint32), spans[0], spans[1])

    def first(self, count: int) -> "Fields":
        starts, stops = self.starts[:-1, :count], self.stops[:-1, :count]
        return Fields(self.bounds[: count + 1], self.widths[:count], starts, stops)


def find_fields(lines: Lines, separator: str, joins: int, wanted: list[int]) -> Fields:
    """The spans of the fields numbered in `wanted`, without outer spaces but with their quotes.

    A record is a line, unless a field in quotes `joins` several.
    """
    fields = Fields.room_for(lines, len(wanted))
    slots = np.full(max(wanted) + 2, len(wanted), np.uint32)
    slots[wanted] = range(len(wanted))
    mark, count = (ord(separator[0]), len(separator), joins), 0
    for start, stop in zip([0, *lines.ends], lines.ends, strict=False):
        count = _scan(lines.text, start, stop, *mark, slots, fields, count)
    return fields.first(count)


@inlined
def byte_at(text: Array, at: int) -> int:
    return text[np.uint64(at)]  # type: ignore[no-any-return]  # unsigned: no test for wrap-around


@inlined
def next_mark(text: Array, at: int, mark: int) -> int:
    """The next `mark` or byte up to CR, sought eight bytes at a time."""
    while True:
        word = load_word(text, at)
        unmarked = word ^ (_ONES * np.uint64(mark))
        low = ((unmarked - _ONES) & ~unmarked) | ((word - _ONES * np.uint64(CR + 1)) & ~word)
        if low & _TOP_BITS:
            return at + int(np.int64(trailing_zeros(low & _TOP_BITS)) >> 3)
        at += 8


@inlined
def _ends_field(text: Array, at: int, separator: int, doubled: bool) -> bool:
    byte = byte_at(text, at)
    if byte == separator:
        return not doubled or byte_at(text, at + 1) == separator
    return (byte == LF) | (byte == CR)


@subroutine
def _skip_quoted(
    text: Array, start: int, size: int, separator: int, doubled: bool, joins: int
) -> int:
    """The place after the closing quote. `start` if there is none that ends the field."""
    at, reach = start + 1, min(size, start + LONGEST_LINE)
    broken = separated = False
    while at < reach:
        broken |= (text[at] == LF) | (text[at] == CR)
        separated |= text[at] == separator
        if broken and joins < (ANY_LINES if separated else LINES_WITHOUT_SEPARATORS):
            break
        if text[at] == QUOTE:
            at += 1
            if text[at] != QUOTE:
                while text[at] == SPACE and separator != SPACE:
                    at += 1
                return at if _ends_field(text, at, separator, doubled) else start
        at += 1
    return start


@kernel
def _scan(
    text: Array,
    at: int,
    size: int,
    separator: int,
    length: int,
    joins: int,
    slots: Array,
    fields: Fields,
    record: int,
) -> int:
    while at < size:
        fields.bounds[record] = at
        comment = byte_at(text, at) == HASH and byte_at(text, at + 1) <= SPACE
        field = width = 0
        while True:
            while byte_at(text, at) == SPACE:
                at += 1
            start = at
            if byte_at(text, at) == QUOTE and not comment:
                at = _skip_quoted(text, at, size, separator, length == 2, joins)
                start = at if at == start + 2 else start  # "" is empty
            at = next_mark(text, at, separator)
            while not _ends_field(text, at, separator, length == 2):
                at = next_mark(text, at + 1, separator)
            stop = at
            while stop > start and byte_at(text, stop - 1) == SPACE:
                stop -= 1
            slot = slots[np.uint64(min(field, len(slots) - 1))]
            fields.starts[slot, np.uint64(record)] = start
            fields.stops[slot, np.uint64(record)] = stop
            field += 1
            if stop > start:
                width = field
            if byte_at(text, at) != separator:
                break
            at += length
        at += 2 if byte_at(text, at) == CR and byte_at(text, at + 1) == LF else 1
        fields.widths[record] = BLANK if comment else width
        record += 1
    fields.bounds[record] = size
    return record
