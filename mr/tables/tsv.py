"""Columns as the cells and lines of tab-separated text."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.columns import (
    Array,
    Texts,
    encode,
    offsets_of,
    take,
    text_buffers,
    text_scalar,
    to_arrow,
    to_numpy,
)
from mr.kernels.intrinsics import copy_word
from mr.kernels.jit import kernel

_TAB, _NEWLINE = b"\t\n"
_COPIED_AT_ONCE = 16  # bytes


def tsv_lines(columns: Sequence[Texts]) -> memoryview:
    offsets, data = zip(*map(text_buffers, columns), strict=True)
    starts = offsets_of(np.array([len(own) for own in data]))
    text = np.concatenate([*data, np.zeros(_COPIED_AT_ONCE, np.uint8)])
    lines = np.empty(len(text) + len(columns) * len(columns[0]), np.uint8)
    _join_cells(text, starts, np.stack(offsets), lines)
    return lines[:-_COPIED_AT_ONCE].data


def as_cells(texts: Texts) -> Texts:
    r"""A tab, line feed or carriage return would break a row, so they become \t, \n and \r."""
    if (text_buffers(texts)[1] < ord(" ")).any():
        for character, escape in {"\t": r"\t", "\n": r"\n", "\r": r"\r"}.items():
            texts = pc.replace_substring(texts, character, escape)
    return texts


def list_cells(lists: pa.LargeListArray) -> Texts:
    """Space-separated, with quotes round those entries that `shlex.split` would cut or change."""
    entries = lists.values
    data = text_buffers(entries)[1]
    if len(data) and (data.min() <= ord("'") or (data == ord("\\")).any()):
        escaped = pc.replace_substring(entries, "'", "'\"'\"'")
        mark = text_scalar("'")
        quoted = pc.binary_join_element_wise(mark, escaped, mark, text_scalar(""))
        entries = pc.if_else(pc.match_substring_regex(entries, r"""[\s'"\\]"""), quoted, entries)
        lists = pa.LargeListArray.from_arrays(lists.offsets, as_cells(entries))
    return pc.binary_join(lists, text_scalar(" "))


def integer_cells(values: Array) -> Texts:
    return to_arrow(values).cast(pa.large_string())


def decimal_cells(values: Array, places: int) -> Texts:
    codes, distinct = encode(to_arrow(np.rint(values * 10**places) + 0.0))
    rounded = to_numpy(distinct)
    digits = to_arrow(np.abs(rounded)).cast(pa.decimal128(38, 0)).cast(pa.large_string())
    digits = pc.ascii_lpad(digits, places + 1, "0")
    cells = pc.binary_replace_slice(digits, -places, -places, ".")
    signed = pc.binary_replace_slice(cells, 0, 0, "-")
    return take(pc.if_else(to_arrow(rounded < 0), signed, cells), codes)


@kernel
def _join_cells(text: Array, starts: Array, offsets: Array, lines: Array) -> None:
    filled = 0
    for row in range(offsets.shape[1] - 1):
        for column in range(len(offsets)):
            start = starts[column] + offsets[column, row]
            length = offsets[column, row + 1] - offsets[column, row]
            for at in range(0, length, _COPIED_AT_ONCE):
                copy_word(lines, filled + at, text, start + at)
                copy_word(lines, filled + at + 8, text, start + at + 8)
            filled += length + 1
            lines[np.uint64(filled - 1)] = _TAB
        lines[np.uint64(filled - 1)] = _NEWLINE
