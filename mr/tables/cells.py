"""Working on the distinct cells of a column."""

from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from mr.columns import Array, Texts, encode, text_buffers, to_arrow, to_numpy
from mr.kernels.grouping import gather
from mr.tables.decoding import as_utf8

_PADDING = " \t\xa0\ufeff"  # a byte-order mark stays behind where files were joined


@dataclass
class Cells:
    values: Array | Texts
    faults: dict[str, Array] = field(default_factory=dict)  # reason: which texts it concerns
    ambiguities: dict[str, Array] = field(default_factory=dict)  # these stop the run


def matches(texts: Texts, pattern: str) -> Array:
    return to_numpy(pc.match_substring_regex(texts, pattern))


def replace_where(texts: Texts, chosen: Array, replacement: Texts | pa.Scalar) -> Texts:
    return pc.if_else(to_arrow(chosen), replacement, texts)


def is_empty(texts: Texts) -> Array:
    return to_numpy(pc.binary_length(texts)) == 0  # type: ignore[no-any-return]


def holds(texts: Texts, character: str) -> bool:
    return bool((text_buffers(texts)[1] == ord(character)).any())


def trimmed(texts: Texts) -> Texts:
    """Without outer spaces. A column that has none is returned itself."""
    data = text_buffers(texts)[1]
    if not len(data) or (data.min() > ord(" ") and data.max() < 0x80):
        return texts
    shorter = pc.utf8_trim(texts, _PADDING)
    return texts if len(text_buffers(shorter)[1]) == len(data) else shorter


def clean(raw: Texts, quoted: bool, separators: str = "\t") -> Texts:
    """Decoded, unquoted and trimmed. Unless `quoted`, only cells that need quotes lose them."""
    texts = as_utf8(raw)
    if holds(texts, '"'):
        marked = matches(texts, r'^"([^"]|"")*"$')
        if not quoted:
            marked = marked & matches(texts, f'(?s)^".*["\r\n{separators}].*"$')
        inner = pc.replace_substring(pc.utf8_slice_codeunits(texts, 1, -1), '""', '"')
        texts = replace_where(texts, marked, pc.replace_substring_regex(inner, r"\r\n?", "\n"))
    return trimmed(texts)


def recoded(codes: Array, raw: Texts, texts: Texts) -> tuple[Array, Texts]:
    """Codes for `texts`, which are the cells `raw` after cleaning: "a" and a are now one."""
    if texts is raw:
        return codes, texts
    merged, distinct = encode(texts)
    return (codes, texts) if len(distinct) == len(texts) else (gather(merged, codes), distinct)
