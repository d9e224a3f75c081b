"""Columns as the cells and lines of tab-separated text."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.columns import Array, Texts, encode, take, text_buffers, text_scalar, to_arrow, to_numpy
from mr.kernels.spans import joined_rows


def tsv_lines(columns: Sequence[Texts]) -> memoryview:
    return joined_rows(columns, between=ord("\t"), after=ord("\n")).data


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
