"""Reading lines such as `A -> B C D`."""

import re
from typing import NamedTuple

import numpy as np

from mr.columns import Array, Texts
from mr.kernels.jit import inlined, kernel, subroutine
from mr.kernels.spans import number_spans
from mr.tables.lines import Lines
from mr.tables.verdicts import Verdicts

SPACE, TAB, LF, CR, COMMA, SEMICOLON, HASH, SLASH, QUOTE, APOSTROPHE = b" \t\n\r,;#/\"'"
DASH, GREATER = b"->"
_ARROW_1, _ARROW_2, _ARROW_3 = "→".encode()
_NO_BREAK_1, _NO_BREAK_2 = "\N{NO-BREAK SPACE}".encode()
_HAS_ARROW = re.compile("->|→".encode())

_GOOD, _BLANK, _NO_ARROW, _NO_NAME, _TWO_NAMES, _TWO_ARROWS, _BAD_QUOTES = range(7)
_REASONS = {
    _NO_ARROW: "there is no arrow: expected A -> B C D",
    _NO_NAME: "there is no name before the arrow",
    _TWO_NAMES: "there are several names before the arrow: put quotes round a name with spaces",
    _TWO_ARROWS: "there is more than one arrow",
    _BAD_QUOTES: "a quote mark is not closed at the end of a name, or the name is empty",
}


class Links(NamedTuple):
    names: Texts
    sources: Array  # codes into the names
    targets: Array


def has_arrows(first_lines: list[bytearray]) -> bool:
    """An edge list may have an arrow in the odd name, so half of the lines must have one."""
    lines = [line for line in first_lines if line.strip(b" \t\r\n,;") and line.lstrip()[:1] != b"#"]
    return 2 * sum(bool(_HAS_ARROW.search(line)) for line in lines) >= len(lines)


def read_arrows(lines: Lines) -> tuple[Links, Verdicts]:
    bounds = lines.bounds
    starts, stops = np.empty((2, lines.size // 2 + 2), np.uint32)
    sizes, faults = np.empty(len(bounds) - 1, np.uint32), np.empty(len(bounds) - 1, np.uint8)
    found = _scan(lines.text, bounds, starts, stops, sizes, faults)
    verdicts = Verdicts.of(lines)
    verdicts.skip(faults == _BLANK)
    for fault, reason in _REASONS.items():
        verdicts.reject(faults == fault, reason)

    codes, names = number_spans(lines.text, starts[:found], stops[:found])
    sizes = sizes[sizes > 0].astype(np.int64)
    heads = sizes.cumsum() - sizes
    return Links(names, np.repeat(codes[heads], sizes - 1), np.delete(codes, heads)), verdicts


@inlined
def _is_blank(byte: int) -> bool:
    return (byte == SPACE) | (byte == TAB) | (byte == LF) | (byte == CR)


@inlined
def _separator_length(text: Array, at: int) -> int:
    byte = text[at]
    if byte == _NO_BREAK_1:
        return 2 if text[at + 1] == _NO_BREAK_2 else 0
    return 1 if _is_blank(byte) | (byte == COMMA) | (byte == SEMICOLON) else 0


@inlined
def _arrow_length(text: Array, at: int) -> int:
    if text[at] == DASH:
        return 2 if text[at + 1] == GREATER else 0
    is_arrow = text[at] == _ARROW_1 and text[at + 1] == _ARROW_2 and text[at + 2] == _ARROW_3
    return 3 if is_arrow else 0


@inlined
def _end_of_name(text: Array, at: int) -> int:
    """After a slash, as in a URL, a comma ends the name only if a blank follows."""
    is_path = False
    while True:
        byte = text[np.uint64(at)]
        if (byte <= SLASH) | (byte == SEMICOLON) | (byte >= _NO_BREAK_1):
            is_path |= byte == SLASH
            may_be_inside = is_path and byte in (COMMA, SEMICOLON)
            if _separator_length(text, at + may_be_inside) or _arrow_length(text, at):
                return at
        at += 1


@subroutine
def _closing_quote(text: Array, opening: int) -> int:
    """Its place, or 0 unless it ends a name that is not empty."""
    at = opening + 1
    while text[at] != text[opening]:
        if text[at] == LF or text[at] == CR:
            return 0
        at += 1
    ends_name = _separator_length(text, at + 1) + _arrow_length(text, at + 1) > 0
    return at if ends_name and at > opening + 1 else 0


@inlined
def _scan_line(
    text: Array, at: int, end: int, starts: Array, stops: Array, first: int
) -> tuple[int, int]:
    """The verdict, and where the line's names end among the spans."""
    found, past_arrow = first, False
    while at < end:
        if _separator_length(text, at):
            at += _separator_length(text, at)
        elif _arrow_length(text, at):
            if past_arrow or found != first + 1:
                return _TWO_ARROWS if past_arrow else _TWO_NAMES if found > first else _NO_NAME, 0
            at, past_arrow = at + _arrow_length(text, at), True
        else:
            closing = _closing_quote(text, at) if text[at] in (QUOTE, APOSTROPHE) else 0
            if closing:
                starts[found], stops[found], at = at + 1, closing, closing + 1
            elif text[at] == QUOTE:
                return _BAD_QUOTES, 0
            else:
                starts[found], at = at, _end_of_name(text, at)
                stops[found] = at
            found += 1
    return _GOOD if past_arrow else _NO_ARROW if found > first else _BLANK, found


@kernel
def _scan(
    text: Array, bounds: Array, starts: Array, stops: Array, sizes: Array, faults: Array
) -> int:
    """A good line gives its names, source first. `#x` is a comment unless it is a good line."""
    found = 0
    for line in range(len(sizes)):
        at, end = np.int64(bounds[line]), np.int64(bounds[line + 1])
        while at < end - 1 and _is_blank(text[at]):
            at += 1
        fault, reached = _scan_line(text, int(at), int(end), starts, stops, found)
        if text[at] == HASH and (fault != _GOOD or _is_blank(text[at + 1])):
            fault = _BLANK
        faults[line], sizes[line] = fault, reached - found if fault == _GOOD else 0
        found += sizes[line]
    return found
