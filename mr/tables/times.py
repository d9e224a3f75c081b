"""Times as seconds since 1970. They serve only to tell which of two rows is the later."""

import warnings
from contextlib import suppress

import numpy as np
import pyarrow as pa

from mr.columns import Array, Texts, take, to_numpy
from mr.tables.cells import Cells, is_empty, plain_numbers

NO_TIME = -np.inf


def read_times(texts: Texts, sample: list[str], time_format: str) -> Cells:
    """`sample` is from the top of the file, so that all its splits agree on how to read dates."""
    seconds = np.full(len(texts), np.nan) if time_format else _epoch_seconds(texts)
    seconds[is_empty(texts)] = NO_TIME
    ambiguous = np.zeros(len(texts), bool)
    if len(dates := np.flatnonzero(np.isnan(seconds))):
        seconds[dates], ambiguous[dates] = _date_seconds(take(texts, dates), sample, time_format)
    reason = "may have the day or the month first: say which with --time-format, such as %d/%m/%Y"
    return Cells(seconds, {"is not a time": np.isnan(seconds)}, {reason: ambiguous})


def _epoch_seconds(texts: Texts) -> Array:
    try:
        seconds = to_numpy(texts.cast(pa.float64())).copy()
    except pa.ArrowInvalid:
        seconds = plain_numbers(texts).copy()
    seconds[np.isinf(seconds)] = np.nan
    for _ in range(3):  # past the year 5000, it must be milli-, micro- or nanoseconds
        seconds[np.abs(seconds) > 1e11] /= 1000
    return seconds


def _date_seconds(dates: Texts, sample: list[str], time_format: str) -> tuple[Array, Array]:
    ambiguous = np.zeros(len(dates), bool)
    if time_format:
        return _parse(dates, time_format), ambiguous
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            return to_numpy(dates.cast(pa.timestamp("us", zone)).view(pa.int64())) / 1e6, ambiguous
    seconds = _parse(dates, "ISO8601")
    others = np.flatnonzero(np.isnan(seconds))
    readings = [_parse(take(dates, others), form) for form in _formats_of(sample)]
    if readings:
        seconds[others] = np.fmin.reduce(readings)
        ambiguous[others] = ~np.isnan(seconds[others]) & np.any(
            np.not_equal(readings, readings[0]), 0
        )
    return seconds, ambiguous


def _formats_of(sample: list[str]) -> list[str]:
    """The formats that read the most of the sample."""
    import pandas as pd

    with warnings.catch_warnings(action="ignore"):
        guesses = {
            pd.tseries.api.guess_datetime_format(text, dayfirst=dayfirst)
            for text in sample[:20]
            for dayfirst in (False, not text[:4].isdigit())
        }
    forms = {form for form in guesses if form}
    # pandas makes no guess for a year of two digits.
    forms |= {f"%{a}{mark}%{b}{mark}%y" for a, b in ("dm", "md") for mark in "/.-"} | {"%d-%b-%y"}
    read = {form: np.isfinite(_parse(pa.array(sample, pa.string()), form)).sum() for form in forms}
    return sorted(form for form, count in read.items() if count == max(read.values()) > 0)


def _parse(dates: Texts, form: str) -> Array:
    import pandas as pd

    times = pd.to_datetime(dates.to_pandas(), format=form, errors="coerce", utc=True)
    return np.array((times - pd.Timestamp(0, tz="UTC")).dt.total_seconds(), np.float64)
