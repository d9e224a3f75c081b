"""Numbers as people write them, with either decimal mark and with thousands marks."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.columns import Array, Texts, join_texts, text_scalar, texts_of, to_numpy
from mr.tables.cells import Cells, holds, matches, replace_where

LARGEST_NUMBER = 1e30  # products of sums of squares stay finite
THOUSANDS_MARKS = " '\u2019\xa0\u202f"  # besides the point and the comma
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_GROUPED = r"^[-+]?[1-9]\d{{0,2}}({0}\d{{3}})+({1}\d*)?$"
_EITHER_WAY = r"^[-+]?[1-9]\d{{0,2}}[{0}]\d{{3}}$"
_AMBIGUOUS = "may have a decimal or a thousands mark: say which with --decimal , or --decimal ."


def read_numbers(
    cells: Texts | Array,
    decimal: str,
    sample: Sequence[str] = (),
    *,
    counts: bool = False,
    continental: bool = False,
) -> Cells:
    """`continental` says that the file may come from where 1.500 is fifteen hundred."""
    ambiguous = np.zeros(len(cells), bool)
    local = counts or continental or decimal == "," or any("," in cell for cell in sample)
    if isinstance(cells, np.ndarray):
        values = cells
    elif (plain := _cast(cells)) is not None and not (local and holds(cells, ".")):
        values = plain
    else:
        texts = pc.replace_substring(cells, "−", "-")
        marks = decimal or decimal_marks(join_texts([texts_of(sample), texts]))
        if len(marks) != 1:
            doubted = ",." if marks or local or holds(texts, ",") else ","
            ambiguous = matches(texts, _EITHER_WAY.format(doubted))
        if plain is None or marks == ",":
            plain = plain_numbers(_without_local_marks(texts, marks, strict=bool(decimal)))
        values = plain
    faults = {
        "is not a number": ~np.isfinite(values),
        f"is beyond ±{LARGEST_NUMBER:g}": np.abs(values) > LARGEST_NUMBER,
    }
    if counts:
        faults["is negative, and a count cannot be"] = values < 0
    return Cells(values + 0.0, faults, {_AMBIGUOUS: ambiguous})  # −0 + 0 is 0


def _cast(texts: Texts) -> Array | None:
    try:
        return to_numpy(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def plain_numbers(texts: Texts) -> Array:
    """NaN where a text is not a number."""
    if (values := _cast(texts)) is not None:
        return values
    numbers = replace_where(texts, ~matches(texts, _PLAIN), text_scalar("nan"))
    return to_numpy(pc.utf8_ltrim(numbers, "+").cast(pa.float64()))


def decimal_marks(texts: Texts) -> str:
    """Those that some number shows to be in use, as 3,5 or 1.234.567 does for the comma."""
    marks = ""
    for mark, other in (".,", ",."):
        whole = rf"(0|\d{{4,}}|\d+([{other} ']\d{{3}})+)"
        fraction = rf"\d*[{mark}](\d{{1,2}}|\d{{4,}})|{whole}[{mark}]\d+"
        sure = rf"^[-+]?({fraction}|\d{{1,3}}([{other}]\d{{3}}){{2,}})$"
        if holds(texts, mark) or holds(texts, other):  # a few cells usually settle it
            marks += mark * bool(matches(texts[:99], sure).any() or matches(texts, sure).any())
    return marks


def _without_local_marks(texts: Texts, marks: str, *, strict: bool) -> Texts:
    """Unless `strict`, a number that can be read only one way may have either decimal mark."""
    groupings = {f"[{THOUSANDS_MARKS}]": "[.,]", ",": r"\.", r"\.": ","}  # with their decimal marks
    for thousands, point in groupings.items():
        grouped = matches(texts, _GROUPED.format(thousands, point))
        if thousands[-1] in ".," and (thousands[-1] in marks or not marks):
            grouped &= ~matches(texts, _EITHER_WAY.format(thousands[-1])) & (not strict)
        texts = replace_where(texts, grouped, pc.replace_substring_regex(texts, thousands, ""))
    return texts if strict and marks == "." else pc.replace_substring(texts, ",", ".")
