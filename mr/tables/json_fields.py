"""The kernel that finds the wanted members of JSON objects, one object to a line.

A JSON library would refuse a whole block for one bad line, and would round a long numeric id.
"""

import numpy as np

from mr.columns import Array, offsets_of
from mr.kernels.jit import inlined, kernel, subroutine
from mr.tables.fields import BLANK, CR, HASH, LF, QUOTE, SPACE, Fields, byte_at
from mr.tables.lines import Lines

OBJECT, MALFORMED = 1, 2  # in place of a record's width
_OPEN, _CLOSE, _OPEN_LIST, _CLOSE_LIST, _COLON, _COMMA, _ESCAPE, _TAB = b"{}[]:,\\\t"


def find_members(lines: Lines, spellings: list[set[bytes]]) -> Fields:
    """The spans of the values, as written. `spellings` has each wanted key, with its quotes."""
    keys = [(slot, key) for slot, spelt in enumerate(spellings) for key in spelt]
    slots = np.array([slot for slot, _ in keys] + [len(spellings)], np.int64)
    offsets = offsets_of(np.array([len(key) for _, key in keys]))
    names = np.frombuffer(bytearray().join(key for _, key in keys), np.uint8)
    fields = Fields.room_for(lines, len(spellings))
    return fields.first(_scan(lines.text, lines.size, names, offsets, slots, fields))


@inlined
def _ends_line(text: Array, at: int) -> bool:
    return (byte_at(text, at) == LF) | (byte_at(text, at) == CR)


@inlined
def _past_spaces(text: Array, at: int) -> int:
    while byte_at(text, at) == SPACE or byte_at(text, at) == _TAB:
        at += 1
    return at


@inlined
def _past_string(text: Array, at: int) -> int:
    """Or the end of the line, which no object survives."""
    at += 1
    while byte_at(text, at) != QUOTE:
        at += byte_at(text, at) == _ESCAPE
        if _ends_line(text, at):
            return at
        at += 1
    return at + 1


@subroutine
def _past_value(text: Array, at: int) -> int:
    depth = 0
    while not _ends_line(text, at):
        byte = byte_at(text, at)
        if depth == 0 and (byte <= SPACE or byte in (_COMMA, _CLOSE, _CLOSE_LIST)):
            break
        depth += int(byte in (_OPEN, _OPEN_LIST)) - int(byte in (_CLOSE, _CLOSE_LIST))
        at = _past_string(text, at) if byte == QUOTE else at + 1
    return at


@inlined
def _key_number(text: Array, start: int, stop: int, names: Array, offsets: Array) -> int:
    for key in range(len(offsets) - 1):
        if offsets[key + 1] - offsets[key] == stop - start:
            at = start
            while at < stop and byte_at(text, at) == byte_at(names, offsets[key] + at - start):
                at += 1
            if at == stop:
                return key
    return len(offsets) - 1


@kernel
def _scan(
    text: Array, size: int, names: Array, offsets: Array, slots: Array, fields: Fields
) -> int:
    at = record = 0
    while at < size:
        fields.bounds[record] = at
        at = _past_spaces(text, at)
        verdict = BLANK if _ends_line(text, at) or byte_at(text, at) == HASH else MALFORMED
        more = byte_at(text, at) == _OPEN
        while more:
            key = at = _past_spaces(text, at + 1)
            if byte_at(text, at) != QUOTE:
                break
            at = _past_string(text, at)
            slot = slots[_key_number(text, key, at, names, offsets)]
            at = _past_spaces(text, at)
            if byte_at(text, at) != _COLON:
                break
            start = _past_spaces(text, at + 1)
            at = _past_value(text, start)
            fields.starts[slot, record], fields.stops[slot, record] = start, at
            at = _past_spaces(text, at)
            more = byte_at(text, at) == _COMMA
            if byte_at(text, at) == _CLOSE and _ends_line(text, _past_spaces(text, at + 1)):
                verdict = OBJECT
        while not _ends_line(text, at):
            at += 1
        at += 2 if byte_at(text, at) == CR and byte_at(text, at + 1) == LF else 1
        fields.widths[record] = verdict
        record += 1
    fields.bounds[record] = size
    return record
