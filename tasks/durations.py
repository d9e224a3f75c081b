"""Lengths of time, as people write them."""

import re

_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def parse_duration(text: str) -> float:
    """In seconds. A bare number could be any unit, so it is a ValueError."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) *([dhms])", text.lower())
    if found is None:
        raise ValueError(text)
    return float(found[1]) * _SECONDS[found[2]]


def spoken(seconds: float) -> str:
    unit = next((unit for unit, size in _SECONDS.items() if seconds >= 2 * size), "s")
    return f"{seconds // _SECONDS[unit]:.0f}{unit}"
