"""Where a text may be cut into chunks that can be read apart.

A cut is found from the bytes around it alone. So the two tasks on either side of a split agree on
it, and each record is read once.
"""

import re

LONGEST_LINE = 1 << 20
_LINE_END = re.compile(rb"\r\n|\r|\n")


class Cuts:
    """Before any line."""

    context = 1  # how many bytes before a place it takes to judge it
    longest = LONGEST_LINE  # the most bytes between two cuts
    unit = "line"

    def find(self, data: bytearray, at: int, ended: bool) -> int | None:
        """The first cut from `at` on, or None if `data` does not reach far enough to show one."""
        line_end = _LINE_END.search(data, at - 1)
        if line_end is None or (line_end.end() == len(data) and not ended):
            return None
        return line_end.end()

    def overlong_line(self, data: bytearray, start: int, stop: int) -> int | None:
        """Where the first line that is past the limit begins."""
        while stop - start > LONGEST_LINE:
            reach = start + LONGEST_LINE + 1
            last = data.rfind(b"\n", start, reach)
            last = max(last, data.rfind(b"\r", max(last, start), reach))
            if last < 0:
                return start
            start = last + 1
        return None


class QuotedCuts(Cuts):
    """Before a line that cannot be the middle of a quoted field.

    Within such a field, quote marks come in pairs. So the nearest odd run of them before the line
    would have to begin a field, and the nearest after it end one, at most LONGEST_LINE apart.
    """

    context = LONGEST_LINE
    longest = 8 * LONGEST_LINE
    unit = "run of quoted lines"

    def __init__(self, separator: str) -> None:
        self._edges = b"\r\n " + separator[0].encode()

    def find(self, data: bytearray, at: int, ended: bool) -> int | None:
        while (line := super().find(data, at, ended)) is not None:
            floor = max(line - LONGEST_LINE, 0)
            opening = _odd_run_before(data, floor, line)
            if opening is None or (opening > floor and data[opening - 1] not in self._edges):
                return line
            reach = opening + LONGEST_LINE
            closing = _odd_run_after(data, line, reach)
            if closing is None:
                return line if ended or len(data) > reach else None
            if closing == len(data):
                return None
            if data[closing] not in self._edges:
                return line
            at = closing + 1
        return None


def _odd_run_before(data: bytearray, floor: int, at: int) -> int | None:
    """Where it begins."""
    while (last := data.rfind(b'"', floor, at)) >= 0:
        at = last
        while at > floor and data[at - 1] == data[last]:
            at -= 1
        if (last - at) % 2 == 0:
            return at
    return None


def _odd_run_after(data: bytearray, at: int, reach: int) -> int | None:
    """Where it ends."""
    while (first := data.find(b'"', at, reach)) >= 0:
        at = first
        while at < len(data) and data[at] == data[first]:
            at += 1
        if (at - first) % 2 or at == len(data):
            return at
    return None


class MovieCuts(Cuts):
    """Before a line such as `33:`, which names the movie of the lines after it."""

    longest = 64 * LONGEST_LINE  # the Netflix Prize's most rated movie takes 5 MB
    unit = "movie"
    _MOVIE = re.compile(rb"[\r\n]\d{1,18}: {0,9}[\r\n]")

    def find(self, data: bytearray, at: int, ended: bool) -> int | None:
        searched = at
        while (colon := data.find(b":", searched)) >= 0:
            movie = self._MOVIE.search(data, max(colon - 20, at - 1), colon + 11)
            if movie:
                return movie.start() + 1
            searched = colon + 1
        return None
