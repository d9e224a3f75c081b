"""The kernel that finds the fields of delimited lines."""

from typing import NamedTuple

import numpy as np

from mr.columns import Array
from mr.kernels.jit import inlined, kernel, subroutine

LF, CR, SPACE, QUOTE, HASH = b'\n\r "#'
BLANK = 0  # the width of a line that is empty, all separators, or a comment


class Fields(NamedTuple):
    """One entry for each line. A wanted field that a line lacks is an empty span."""

    lines: Array  # where each line starts, and where the last one ends
    widths: Array  # how many fields it has, up to its last that is not empty
    starts: Array  # [wanted field, line]
    stops: Array


def find_fields(text: Array, size: int, separator: str, quoted: bool, wanted: list[int]) -> Fields:
    """The spans of the fields numbered in `wanted`, without outer spaces but with their quotes.

    text[:size] is whole lines, and text[size] is a spare line feed.
    """
    room = _count_line_ends(text[: size + 1])
    spans = np.zeros((2, len(wanted) + 1, room), np.uint32)  # the last row takes unwanted fields
    slots = np.full(max(wanted) + 2, len(wanted), np.uint32)
    slots[wanted] = range(len(wanted))
    fields = Fields(np.empty(room + 1, np.uint32), np.empty(room, np.uint32), spans[0], spans[1])
    count = _scan(text, size, ord(separator[0]), len(separator), quoted, slots, fields)
    starts, stops = spans[:, :-1, :count]
    return Fields(fields.lines[: count + 1], fields.widths[:count], starts, stops)


@kernel
def _count_line_ends(text: Array) -> int:
    count = 0
    for at in range(len(text)):
        count += (text[at] == LF) | (text[at] == CR)
    return count


@inlined
def _byte(text: Array, at: int) -> int:
    return text[np.uint64(at)]  # type: ignore[no-any-return]  # unsigned: no test for wrap-around


@inlined
def _ends_field(text: Array, at: int, separator: int, doubled: bool) -> bool:
    byte = _byte(text, at)
    if byte == separator:
        return not doubled or _byte(text, at + 1) == separator
    return (byte == LF) | (byte == CR)


@subroutine
def _skip_quoted(text: Array, start: int) -> int:
    """The place after the closing quote, or `start` if the line ends first."""
    at = start + 1
    while text[at] != LF and text[at] != CR:
        if text[at] == QUOTE:
            if text[at + 1] != QUOTE:
                return at + 1
            at += 1
        at += 1
    return start


@kernel
def _scan(
    text: Array, size: int, separator: int, length: int, quoted: bool, slots: Array, fields: Fields
) -> int:
    at = line = 0
    while at < size:
        fields.lines[line] = at
        comment = _byte(text, at) == HASH and _byte(text, at + 1) <= SPACE
        field = width = 0
        while True:
            while _byte(text, at) == SPACE:
                at += 1
            start = at
            if quoted and _byte(text, at) == QUOTE:
                at = _skip_quoted(text, at)
            while not _ends_field(text, at, separator, length == 2):
                at += 1
            stop = at
            while stop > start and _byte(text, stop - 1) == SPACE:
                stop -= 1
            slot = slots[np.uint64(min(field, len(slots) - 1))]
            fields.starts[slot, np.uint64(line)] = start
            fields.stops[slot, np.uint64(line)] = stop
            field += 1
            if stop > start:
                width = field
            if _byte(text, at) != separator:
                break
            at += length
        at += 2 if _byte(text, at) == CR and _byte(text, at + 1) == LF else 1
        fields.widths[line] = BLANK if comment else width
        line += 1
    fields.lines[line] = min(at, size)
    return line
