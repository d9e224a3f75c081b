"""The kernel that finds the fields of the Common and Combined Log Formats.

    host ident user [time] "method target protocol" status bytes "referer" "agent"

Spaces or tabs separate fields. Any fields after these are ignored.
"""

from typing import NamedTuple

import numpy as np

from mr.also_viewed.digests import FRESH, Digest, digest_of
from mr.also_viewed.log_times import NOT_A_TIME, TIME_BYTES, read_time
from mr.columns import Array
from mr.kernels.intrinsics import load_word
from mr.kernels.jit import inlined, kernel, subroutine
from mr.tables.fields import CR, HASH, LF, QUOTE, SPACE, byte_at, next_mark
from mr.tables.lines import count_line_ends

HOST, USER, METHOD, TARGET, AGENT = range(5)
GOOD, BLANK, _NO_TIME, _EXTRA_FIELD, _BAD_TIME, _NO_REQUEST, _NO_STATUS, _OPEN_QUOTE = range(8)
FAULTS = {
    _NO_TIME: "not Common or Combined Log Format: expected host, ident, user, [time]",
    _EXTRA_FIELD: "more fields than host, ident and user before the time",
    _BAD_TIME: "the time is not like [10/Oct/2000:13:55:36 -0700]",
    _NO_REQUEST: 'no "request" after the time',
    _NO_STATUS: "no status and bytes after the request",
    _OPEN_QUOTE: "the referer or user agent has no closing quote",
}

_TAB, _DASH, _BACKSLASH, _OPEN, _CLOSE, _ZERO, _NINE = b"\t-\\[]09"
_PROTOCOL = np.uint64(int.from_bytes(b"HTTP/", "little"))


class LogFields(NamedTuple):
    """One entry for each line. A missing user or agent, written "-", is an empty span."""

    lines: Array  # where each line starts, and where the last one ends
    verdicts: Array
    starts: Array  # [field, line]
    stops: Array
    statuses: Array
    times: Array  # seconds since 1970
    methods: Array  # 64 bits of a digest
    agents: Array
    visitors: Array  # [half of a digest, line]


def find_log_fields(text: Array, size: int) -> LogFields:
    """text[:size] is whole lines, and spare line feeds follow."""
    room = count_line_ends(text[: size + 1])
    lines, (starts, stops) = np.empty(room + 1, np.uint32), np.zeros((2, 5, room), np.uint32)
    verdicts, statuses = np.empty(room, np.uint8), np.zeros(room, np.uint16)
    times, visitors = np.zeros(room, np.int64), np.empty((2, room), np.uint64)
    methods, agents = np.empty((2, room), np.uint64)
    fields = LogFields(lines, verdicts, starts, stops, statuses, times, methods, agents, visitors)
    count = _scan(text, size, fields)
    return LogFields(lines[: count + 1], *(column[..., :count] for column in fields[1:]))


@kernel
def _scan(text: Array, size: int, fields: LogFields) -> int:
    at = line = 0
    while at < size:
        fields.lines[line] = at
        at, fields.verdicts[line] = _read_line(text, _skip_blanks(text, at), fields, line)
        if fields.verdicts[line] == GOOD:
            _digest_line(text, fields, line)
        while not _ends_line(text, at):
            at = next_mark(text, at + 1, QUOTE)
        at += 2 if text[at] == CR and text[at + 1] == LF else 1
        line += 1
    fields.lines[line] = min(at, size)
    return line


@inlined
def _digest_line(text: Array, fields: LogFields, line: int) -> None:
    """Now, while the line is in cache. A visitor is a user, or else a host with its agent."""
    fields.methods[line] = _digest_field(FRESH, text, fields, METHOD, line)[0]
    state = _digest_field(FRESH, text, fields, AGENT, line)
    fields.agents[line], who = state[0], HOST
    if fields.stops[USER, line] > fields.starts[USER, line]:
        state, who = FRESH, USER
    fields.visitors[0, line], fields.visitors[1, line] = _digest_field(
        state, text, fields, who, line
    )


@inlined
def _digest_field(state: Digest, text: Array, fields: LogFields, field: int, line: int) -> Digest:
    start, stop = np.int64(fields.starts[field, line]), np.int64(fields.stops[field, line])
    return digest_of(state, text, int(start), int(stop))


@subroutine
def _read_line(text: Array, start: int, fields: LogFields, line: int) -> tuple[int, int]:
    """How far it got, and the verdict."""
    if _ends_line(text, start) or text[start] == HASH:
        return start, BLANK
    at = _skip_word(text, start)
    _note(fields, HOST, line, start, at)
    ident = _skip_blanks(text, at)
    user = _skip_blanks(text, _skip_word(text, ident))
    user_end = _skip_word(text, user)
    at = _skip_blanks(text, user_end)
    while text[at] != _OPEN:  # a user's name may hold spaces
        if _ends_line(text, at):
            return at, _NO_TIME
        user_end = _skip_word(text, at)
        at = _skip_blanks(text, user_end)
    if user_end > _skip_word(text, user) and (text[ident] != _DASH or text[user] == _DASH):
        return at, _EXTRA_FIELD
    if not (user_end == user + 2 and text[user] == QUOTE):  # Apache writes an empty name as ""
        _note_unless_dash(text, fields, USER, line, user, user_end)

    closing = at + TIME_BYTES + 1
    if closing >= len(text) or text[closing] != _CLOSE:
        return at, _BAD_TIME
    fields.times[line] = read_time(text, at + 1)
    if fields.times[line] == NOT_A_TIME:
        return at, _BAD_TIME

    request = _skip_blanks(text, closing + 1)
    at = _closing_quote(text, request) if text[request] == QUOTE else request
    if text[at] != QUOTE:
        return at, _NO_REQUEST
    _read_request(text, request + 1, at, fields, line)
    return _read_response(text, _skip_blanks(text, at + 1), fields, line)


@inlined
def _read_request(text: Array, start: int, stop: int, fields: LogFields, line: int) -> None:
    """The protocol may be missing, and a target may hold spaces."""
    method_end = min(_skip_word(text, start), stop)
    target, last_word = _skip_blanks(text, method_end), stop
    while last_word > target and not _is_blank(text, last_word - 1):
        last_word -= 1
    if load_word(text, last_word) & np.uint64((1 << 40) - 1) == _PROTOCOL:
        stop = last_word
    while stop > target and _is_blank(text, stop - 1):
        stop -= 1
    _note(fields, METHOD, line, start, method_end)
    _note(fields, TARGET, line, target, stop)


@inlined
def _read_response(text: Array, start: int, fields: LogFields, line: int) -> tuple[int, int]:
    size = _skip_blanks(text, _skip_digits(text, start))
    at = size + 1 if text[size] == _DASH else _skip_digits(text, size)
    if _skip_digits(text, start) != start + 3 or at == size or byte_at(text, at) > SPACE:
        return at, _NO_STATUS
    status = 100 * text[start] + 10 * text[start + 1] + text[start + 2]
    fields.statuses[line] = status - 111 * _ZERO
    for quoted in range(2):  # the referer, then the agent
        start = _skip_blanks(text, at)
        if text[start] != QUOTE:
            break
        at = _closing_quote(text, start) + 1
        if text[at - 1] != QUOTE:
            return at - 1, _OPEN_QUOTE
        if quoted:
            _note_unless_dash(text, fields, AGENT, line, start + 1, at - 1)
    return at, GOOD


@subroutine
def _closing_quote(text: Array, opening: int) -> int:
    """Or the end of the line. Old servers escape nothing, so it must also end a word."""
    at = next_mark(text, opening + 1, QUOTE)
    while not _ends_line(text, at):
        if byte_at(text, at) == QUOTE and byte_at(text, at + 1) <= SPACE:
            escapes = 0
            while byte_at(text, at - escapes - 1) == _BACKSLASH:
                escapes += 1
            if escapes % 2 == 0:
                break
        at = next_mark(text, at + 1, QUOTE)
    return at


@inlined
def _note(fields: LogFields, field: int, line: int, start: int, stop: int) -> None:
    fields.starts[field, line], fields.stops[field, line] = start, stop


@inlined
def _note_unless_dash(
    text: Array, fields: LogFields, field: int, line: int, start: int, stop: int
) -> None:
    if stop != start + 1 or text[start] != _DASH:
        _note(fields, field, line, start, stop)


@inlined
def _is_blank(text: Array, at: int) -> bool:
    return (byte_at(text, at) == SPACE) | (byte_at(text, at) == _TAB)


@inlined
def _ends_line(text: Array, at: int) -> bool:
    return (byte_at(text, at) == LF) | (byte_at(text, at) == CR)


@inlined
def _skip_blanks(text: Array, at: int) -> int:
    while _is_blank(text, at):
        at += 1
    return at


@inlined
def _skip_word(text: Array, at: int) -> int:
    while byte_at(text, at) > SPACE or not (_is_blank(text, at) or _ends_line(text, at)):
        at += 1
    return at


@inlined
def _skip_digits(text: Array, at: int) -> int:
    while _ZERO <= byte_at(text, at) <= _NINE:
        at += 1
    return at
