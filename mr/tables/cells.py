"""Turning the distinct texts of a column into ids, numbers or times, and finding the faulty."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.columns import Array, Texts, take, text_buffers, text_scalar, texts_of, to_arrow, to_numpy

LARGEST_NUMBER = 1e30  # products of sums of squares stay finite
_PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_GROUPED = r"^[-+]?[1-9]\d{{0,2}}({0}\d{{3}})+({1}\d*)?$"
_EITHER_WAY = r"^[-+]?[1-9]\d{0,2},\d{3}$"


@dataclass
class Cells:
    values: Array | Texts
    faults: dict[str, Array] = field(default_factory=dict)  # reason: which texts it concerns
    ambiguities: dict[str, Array] = field(default_factory=dict)  # these stop the run


def matches(texts: Texts, pattern: str) -> Array:
    return to_numpy(pc.match_substring_regex(texts, pattern))


def replace_where(texts: Texts, chosen: Array, replacement: Texts | pa.Scalar) -> Texts:
    return pc.if_else(to_arrow(chosen), replacement, texts)


def clean(texts: Texts, quoted: bool) -> tuple[Texts, Array]:
    """The texts without their quotes, and which of them are not UTF-8 (those become empty)."""
    broken = np.zeros(len(texts), bool)
    try:
        texts.validate(full=True)
    except pa.ArrowInvalid:
        raw = texts.view(pa.large_binary())
        suspects = np.flatnonzero(matches(raw, r"[\x80-\xff]"))
        cells = take(raw, suspects).to_pylist()
        broken[suspects] = [cell.decode(errors="ignore").encode() != cell for cell in cells]
        texts = replace_where(texts, broken, text_scalar(""))
    if quoted and (text_buffers(texts)[1] == ord('"')).any():
        inner = pc.replace_substring(pc.utf8_slice_codeunits(texts, 1, -1), '""', '"')
        texts = replace_where(texts, matches(texts, r'^"([^"]|"")*"$'), pc.utf8_trim(inner, " "))
    return texts, broken


def is_empty(texts: Texts) -> Array:
    return to_numpy(pc.binary_length(texts)) == 0  # type: ignore[no-any-return]


def read_numbers(texts: Texts, decimal: str, *, negative: bool) -> Cells:
    ambiguous = np.zeros(len(texts), bool)
    try:
        values = to_numpy((texts if decimal != "," else texts_of("x")).cast(pa.float64()))
    except pa.ArrowInvalid:
        if not decimal:
            ambiguous = matches(texts, _EITHER_WAY)
        values = plain_numbers(_without_local_marks(texts, decimal))
    faults = {
        "is not a number": ~np.isfinite(values),
        f"is beyond ±{LARGEST_NUMBER:g}": np.abs(values) > LARGEST_NUMBER,
    }
    if not negative:
        faults["is negative, and a count cannot be"] = values < 0
    reason = "has a decimal comma or a thousands mark: say which with --decimal , or --decimal ."
    return Cells(values + 0.0, faults, {reason: ambiguous})  # −0 + 0 is 0


def plain_numbers(texts: Texts) -> Array:
    """NaN where a text is not a number."""
    numbers = replace_where(texts, ~matches(texts, _PLAIN_NUMBER), text_scalar("nan"))
    return to_numpy(pc.utf8_ltrim(numbers, "+").cast(pa.float64()))


def _without_local_marks(texts: Texts, decimal: str) -> Texts:
    texts = pc.replace_substring(texts, "−", "-")
    marks = {"[ '\xa0\u202f]": "[.,]"}  # thousands mark: the decimal mark that goes with it
    if decimal != ",":
        marks[","] = r"\."
    if decimal != ".":
        marks[r"\."] = ","
    for thousands, point in marks.items():
        grouped = matches(texts, _GROUPED.format(thousands, point))
        if not decimal:  # a single point is a decimal point
            grouped &= ~matches(texts, r"^[^.,]*\.\d+$") | (thousands != r"\.")
        texts = replace_where(texts, grouped, pc.replace_substring_regex(texts, thousands, ""))
    return texts if decimal == "." else pc.replace_substring(texts, ",", ".")
