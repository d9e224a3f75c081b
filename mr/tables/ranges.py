"""Reading a byte range of a text file as whole lines."""

import re
from typing import NamedTuple

import numpy as np

from mr.columns import Array
from mr.errors import RunError
from mr.kernels.spans import PADDING
from mr.records import SourceFile
from mr.store import locate

LONGEST_LINE = 1 << 20
_LINE_END = re.compile(rb"\r\n|\r|\n")


class Lines(NamedTuple):
    text: Array  # followed by spare line feeds
    size: int


def read_lines(file: SourceFile, first_line: int, start: int, stop: int) -> Lines:
    """The lines that begin in [start, stop), in a file whose lines begin at byte `first_line`.

    So any cut of a file into ranges gives each line once.
    """
    start, stop = max(start, first_line), max(stop, first_line)
    origin = max(start - 1, first_line)
    for margin in (1 << 12, LONGEST_LINE):
        wanted = max(min(stop + margin, file.size) - origin, 0)
        text = np.empty(wanted + PADDING + 1, np.uint8)
        size = locate(file.url).read_into(text[:wanted].data, origin)
        end = _line_start(text[:size], stop - origin) if stop > first_line else 0
        if end < size or origin + wanted >= file.size:
            begin = _line_start(text[:size], 1) if start > first_line else 0
            text[end:] = ord("\n")
            return Lines(text[begin:], max(end - begin, 0))
    raise RunError(
        f"{file.url}: the line around byte {stop:,} is over {LONGEST_LINE:,} bytes long. "
        "Is this a text file with one row to a line?"
    )


def _line_start(text: Array, at: int) -> int:
    """The first place from `at` on where a line begins."""
    line_end = _LINE_END.search(text.data, max(at - 1, 0))
    return line_end.end() if line_end else len(text)
