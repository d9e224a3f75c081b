"""Luigi parameters that answer a wrong value with one clear message."""

import difflib
import math
import re
from collections.abc import Iterable
from typing import Any

import luigi

from mr.errors import UsageError


class Option(luigi.Parameter):  # type: ignore[misc]
    """Text. With a default of None, it may be left out."""

    expected = "some text"
    flag = ""

    def __init__(self, default: Any, description: str, *, significant: bool = True) -> None:
        shown = "" if default in (None, "") else f" (default {self.serialize(default)})"
        help_text = (description + shown).replace("%", "%%")
        super().__init__(
            default=default, description=help_text, significant=significant, positional=False
        )

    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        self.flag = f"--{name.replace('_', '-')}"

    def convert(self, text: str) -> Any:
        return text

    def parse(self, text: str) -> Any:
        if text == "":
            return self._default
        try:
            return self.convert(text)
        except ValueError:
            raise UsageError(f"{self.flag} takes {self.expected}, not {text!r}.") from None

    def normalize(self, value: Any) -> Any:
        """Values from Python code get the same checks as those from a command line."""
        return None if value is None else self.parse(self.serialize(value))

    def serialize(self, value: Any) -> str:
        return "" if value is None else str(value)

    def _warn_on_wrong_param_type(self, name: str, value: Any) -> None:
        pass


class Count(Option):
    expected = "a whole number, 1 or more"

    def convert(self, text: str) -> int:
        if int(text) < 1:
            raise ValueError
        return min(int(text), 1 << 62)


class Amount(Option):
    expected = "a number, 0 or more"

    def convert(self, text: str) -> float:
        if not 0 <= float(text) < math.inf:
            raise ValueError
        return float(text)


class Share(Option):
    """A bare 1 could mean 1% or everything, so it is refused."""

    expected = "a share such as 5% or 0.05"

    def convert(self, text: str) -> float:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if not (0 <= share < 1 or (share == 1 and text != "1")):
            raise ValueError
        return round(share, 12)

    def serialize(self, value: Any) -> str:
        return value if isinstance(value, str) else f"{value * 100:.10g}%"


class Size(Option):
    expected = "a size such as 500M or 2G"

    def convert(self, text: str) -> int:
        size = re.fullmatch(r"([\d.]+) *(?:([KMGT])I?)?B?", text.upper())
        count = int(float(size[1]) * 1024 ** " KMGT".index(size[2] or " ")) if size else 0
        if count < 1 << 16:
            raise ValueError
        return count


class Choice(Option):
    def __init__(
        self, choices: Iterable[str], default: Any, description: str, *, significant: bool = True
    ) -> None:
        self.choices = list(choices)
        self.expected = f"one of {' '.join(self.choices)}"
        listed = f"{description}: {' '.join(self.choices)}"
        super().__init__(default, listed, significant=significant)

    def convert(self, text: str) -> str:
        if text.lower() in self.choices:
            return text.lower()
        if near := difflib.get_close_matches(text.lower(), self.choices, 1):
            raise UsageError(f"{self.flag} has no choice {text!r}. Did you mean {near[0]}?")
        raise ValueError


class Choices(Choice):
    """Some of the choices, with commas between them."""

    def convert(self, text: str) -> Any:
        names = re.findall(r"[^\s,\[\]\"']+", text)
        if not names:
            raise ValueError
        return tuple(dict.fromkeys(Choice.convert(self, name) for name in names))

    def serialize(self, value: Any) -> str:
        return value if isinstance(value, str) else ",".join(value)
