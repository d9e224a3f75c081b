"""Times as seconds since 1970. They serve only to tell which of two rows is the later."""

import re
import threading
import warnings
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.columns import Array, Texts, encode, join_texts, take, texts_of, to_numpy
from mr.tables.cells import Cells, is_empty, matches
from mr.tables.numbers import plain_numbers

NO_TIME = -np.inf
_AMBIGUOUS = "may have the day or the month first: say which with --time-format, such as %d/%m/%Y"
_MOST_SHAPES = 50
_DAY_AND_MONTH = re.compile(r"\W*(\d\d?)(\W+)(\d\d?)\W+\d\d")
_GUESSING = threading.Lock()  # the warning filters belong to the whole process


def read_times(cells: Texts | Array, sample: list[str], time_format: str) -> Cells:
    """`sample` is from the top of the file, and may show whether days or months come first."""
    ambiguous = np.zeros(len(cells), bool)
    if isinstance(cells, np.ndarray):
        seconds = _epoch_seconds(cells)
    else:
        numbers = np.full(len(cells), np.nan) if time_format else plain_numbers(cells)
        seconds = _epoch_seconds(numbers)
        seconds[is_empty(cells)] = NO_TIME
        if len(dates := np.flatnonzero(np.isnan(seconds))):
            if time_format:
                seconds[dates] = _parse(take(cells, dates), time_format)
            else:
                seconds[dates], ambiguous[dates] = _date_seconds(take(cells, dates), sample)
    return Cells(seconds, {"is not a time": np.isnan(seconds)}, {_AMBIGUOUS: ambiguous})


def _epoch_seconds(numbers: Array) -> Array:
    seconds = np.where(np.isinf(numbers), np.nan, numbers)
    for _ in range(3):  # past the year 5000, it must be milli-, micro- or nanoseconds
        seconds[np.abs(seconds) > 1e11] /= 1000
    return seconds


def _date_seconds(dates: Texts, sample: list[str]) -> tuple[Array, Array]:
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            ticks = to_numpy(dates.cast(pa.timestamp("us", zone)).view(pa.int64()))
            return ticks / 1e6, np.zeros(len(dates), bool)
    month_first, day_first = _readings(join_texts([dates, texts_of(sample)]))
    # A date such as 13/01/2024 settles the order for all.
    only_month, only_day = np.isnan([day_first, month_first]) & ~np.isnan([month_first, day_first])
    if only_month.any() != only_day.any():
        month_first = day_first = day_first if only_day.any() else month_first
    ambiguous = np.abs(month_first - day_first) > 0
    return np.fmin(month_first, day_first)[: len(dates)], ambiguous[: len(dates)]


def _readings(dates: Texts) -> Array:
    """With the month first and with the day first. Dates of one shape have one format."""
    readings = np.tile(_parse(dates, "ISO8601"), (2, 1))
    others = np.flatnonzero(np.isnan(readings[0]))
    shapes = pc.replace_substring_regex(take(dates, others), r"\pL+", "a")
    shapes = pc.replace_substring_regex(shapes, r"\d{4,}", "y")
    codes, _ = encode(pc.replace_substring_regex(shapes, r"\d+", "0"))
    for shape in np.argsort(-np.bincount(codes), kind="stable")[:_MOST_SHAPES]:
        rows = others[codes == shape]
        for example in take(dates, rows[:: -(-len(rows) // 10)]).to_pylist():
            unread = rows[np.isnan(readings[:, rows]).all(0)]
            if len(unread) and (form := _format_of(example)):
                swapped = re.sub("%[dm]", lambda found: "%d" if found[0] == "%m" else "%m", form)
                forms = sorted([form, swapped], reverse=True)
                if not _DAY_AND_MONTH.match(example):
                    forms = [form, form]
                readings[:, unread] = [_parse(take(dates, unread), each) for each in forms]
    return readings


def _format_of(date: str) -> str | None:
    import pandas as pd

    # pandas makes no guess for 12 AM, or for a year of two digits.
    date = re.sub(r"\d\d?(:[\d:.]+ ?)[AaPp][Mm]", r"11\1AM", date[:100])
    longer = re.sub(r"^(\d\d?([-/. ])\w+\2)(\d\d)\b", r"\g<1>2001", date)
    with _GUESSING, warnings.catch_warnings(action="ignore"), suppress(ValueError, OverflowError):
        form: str | None = pd.tseries.api.guess_datetime_format(longer)
        return form.replace("%Y", "%y") if form and longer != date else form
    return None


def _parse(dates: Texts, form: str) -> Array:
    import pandas as pd

    try:
        times = pd.to_datetime(dates.to_pandas(), format=form, errors="coerce", utc=True)
    except (ValueError, re.error):  # not a format at all
        return np.full(len(dates), np.nan)
    seconds = (times.dt.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(
        1, "s"
    )
    return np.where(matches(dates, r"\d"), seconds, np.nan)  # pandas would read "now"
