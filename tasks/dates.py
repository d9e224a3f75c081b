"""Addresses with {date} in them, and the window of days that a run reads."""

import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta

from mr.errors import MissingInputError, UsageError
from mr.store import Entry
from tasks import console
from tasks.parameters import Option
from tasks.sources import list_sources
from tasks.state import Places

MOST_DAYS = 3660
_REMEMBERED_NIGHTS = 31
_PLACEHOLDER = re.compile(r"\{date(?::([^{}]+))?\}")


class Day(Option):
    expected = "a date such as 2026-01-31, or today or yesterday"

    def convert(self, text: str) -> date:
        if text in ("today", "yesterday"):
            return date.today() - timedelta(days=text == "yesterday")
        if (day := date.fromisoformat(text)).year < 1900:
            raise ValueError
        return day


def yesterday() -> date:
    """The last whole day, by the machine's time zone."""
    return date.today() - timedelta(days=1)


def nights_before(day: date) -> list[date]:
    """The oldest first."""
    return [day - timedelta(days=back) for back in range(_REMEMBERED_NIGHTS, 0, -1)]


def is_dated(address: str) -> bool:
    return bool(_PLACEHOLDER.search(address))


def on_day(address: str, day: date) -> str:
    return _PLACEHOLDER.sub(lambda found: day.strftime(found[1] or "%Y-%m-%d"), address)


@dataclass(frozen=True)
class Window:
    """The `days` days that end with `last`. Only the source is read for each of them."""

    last: date
    days: int

    def list_sources(self, addresses: Mapping[str, str], places: Places) -> dict[str, list[Entry]]:
        """The last day's files must be there. An earlier day may have been lost for good."""
        source = addresses["source"]
        if self.days > MOST_DAYS:
            raise UsageError(f"--days takes at most {MOST_DAYS}. A glob reads all that there is.")
        if self.days > 1 and not is_dated(source):
            raise UsageError("--days needs {date} in --source, as in plays/{date}/*.gz.")
        listed = list_sources({o: on_day(a, self.last) for o, a in addresses.items()}, places)
        if self.days > 1:
            taken = {entry.path for entries in listed.values() for entry in entries}
            earlier = {e.path: e for e in self._earlier(source, places) if e.path not in taken}
            listed["source"] = sorted([*earlier.values(), *listed["source"]], key=lambda e: e.path)
        return listed

    def require_ready(self, marker: str, places: Places) -> None:
        if not _files_at(address := on_day(marker, self.last), places):
            raise MissingInputError(f"The input is not ready: there is no {address}.")

    def _earlier(self, source: str, places: Places) -> list[Entry]:
        addresses = {
            day: on_day(source, day)
            for day in (self.last - timedelta(days=back) for back in range(1, self.days))
        }
        distinct = set(addresses.values())
        with ThreadPoolExecutor(8) as pool:
            found = dict(pool.map(lambda address: (address, _files_at(address, places)), distinct))
        if absent := [str(day) for day, address in addresses.items() if not found[address]]:
            shown = ", ".join(absent[:3]) + ", ..." * (len(absent) > 3)
            console.say(f"No files for {len(absent)} of the {self.days} days: {shown}")
        return [entry for entries in found.values() for entry in entries]


def _files_at(address: str, places: Places) -> list[Entry]:
    try:
        return list_sources({"source": address}, places)["source"]
    except MissingInputError:
        return []
