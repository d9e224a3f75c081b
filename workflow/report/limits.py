"""The stated size of a report."""

from typing import NamedTuple


class Limits(NamedTuple):
    items: int = 20_000
    top: int = 25
    users: int = 0  # a report gets passed around, so it names no user unless asked to

    def note_on_top(self) -> str:
        return f"This report shows the first {self.top:,} of each list (--top)."


DEFAULT_USERS = 3_000
