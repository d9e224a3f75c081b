"""The kinds of option that say which requests count."""

import re

from mr.errors import UsageError
from tasks.parameters import Option

_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


class Words(Option):
    """Separated by commas or spaces. Each must match `form`."""

    def __init__(
        self, default: str, description: str, form: str, example: str, *, or_none: bool = False
    ) -> None:
        self.form, self.expected = form, f"a list such as {example}{', or none' * or_none}"
        super().__init__(default, f"{description}: {self.expected}")

    def convert(self, text: str) -> str:
        words = text.replace(",", " ").split()
        if not words or not all(re.fullmatch(self.form, word, re.ASCII) for word in words):
            raise ValueError
        return ",".join(words)


class Pattern(Option):
    """A regular expression for RE2, which takes linear time on any text."""

    def convert(self, text: str) -> str:
        if text != self._default:  # which spares most runs an import
            import pyarrow as pa

            from mr.columns import texts_of
            from mr.tables.cells import matches

            try:
                matches(texts_of([""]), text)
            except pa.ArrowInvalid as error:
                raise UsageError(f"{self.flag} {text!r}: {error}.") from None
        return text


class Duration(Option):
    """In seconds. A bare 30 could mean minutes, so it is refused."""

    expected = "a time such as 90s, 30m, 12h or 7d"

    def convert(self, text: str) -> int:
        time = re.fullmatch(r"([\d.]{1,9}) *([a-z]+)", text.lower())
        seconds = round(float(time[1]) * _SECONDS.get(time[2], 0)) if time else 0
        if seconds < 1:
            raise ValueError
        return seconds

    def serialize(self, value: object) -> str:
        return f"{value}s" if isinstance(value, int) else super().serialize(value)
