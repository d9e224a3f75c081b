"""A log's times, read in the kernel: nearly every line has its own, and strptime is slow."""

import numpy as np

from mr.columns import Array
from mr.kernels.jit import inlined, subroutine

_SHAPE = np.frombuffer(b"00/???/0000:00:00:00 ?0000", np.uint8)
_MONTHS = np.frombuffer(b"JanFebMarAprMayJunJulAugSepOctNovDec", np.uint8).reshape(12, 3)
_ZERO, _NINE, _ANY, _SPACE, _TAB, _PLUS, _MINUS = b"09? \t+-"

TIME_BYTES = len(_SHAPE)
NOT_A_TIME = -(1 << 62)


@subroutine
def read_time(text: Array, start: int) -> int:
    """Seconds since 1970 of a text such as 10/Oct/2000:13:55:36 -0700."""
    time, fits = text[start : start + TIME_BYTES], True
    for at in range(TIME_BYTES):
        shape = _ZERO if _ZERO <= time[at] <= _NINE else _SPACE if time[at] == _TAB else time[at]
        fits &= (_SHAPE[at] == shape) | (_SHAPE[at] == _ANY)
    month = 0
    for at in range(12):
        if time[3] == _MONTHS[at, 0] and time[4] == _MONTHS[at, 1] and time[5] == _MONTHS[at, 2]:
            month = at + 1
    day, year = _two_digits(time, 0), 100 * _two_digits(time, 7) + _two_digits(time, 9)
    hour, minute, second = _two_digits(time, 12), _two_digits(time, 15), _two_digits(time, 18)
    in_range = month and 1 <= day <= 31 and hour < 24 and minute < 60 and second <= 60
    if not (fits and in_range and time[21] in (_PLUS, _MINUS)):
        return NOT_A_TIME
    zone = 60 * _two_digits(time, 22) + _two_digits(time, 24)
    minute += zone if time[21] == _MINUS else -zone
    return ((_days_since_1970(year, month, day) * 24 + hour) * 60 + minute) * 60 + second


@inlined
def _two_digits(text: Array, at: int) -> int:
    return int(10 * np.int64(text[at]) + np.int64(text[at + 1]) - 11 * _ZERO)


@inlined
def _days_since_1970(year: int, month: int, day: int) -> int:
    """Years are counted from March, so that a leap day comes last."""
    year -= month < 3
    in_year = (153 * ((month + 9) % 12) + 2) // 5 + day - 1
    return 365 * year + year // 4 - year // 100 + year // 400 + in_year - 719_468
