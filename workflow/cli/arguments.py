"""Reading a subcommand's arguments."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from mr.errors import UsageError


class Parser(argparse.ArgumentParser):
    """If `passes_on` is set, options that it does not know are kept as `options.rest`."""

    passes_on = False

    def __init__(self, command: str, purpose: str) -> None:
        description = f"{purpose[0].upper()}{purpose[1:]}."
        super().__init__(f"alsoliked {command}", description=description, allow_abbrev=False)
        self.add_argument("--json", action="store_true", help="print JSON instead of text")

    def add_out(self) -> None:
        """`options.out` and `options.workflow`, as tasks.published takes them."""
        self.add_argument("out", metavar="OUT", help="the --out of a run: a folder, or a URL")
        self.add_argument("--workflow", metavar="NAME", help="which, if several share OUT")

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        if not self.passes_on:
            return self.parse_args(words)
        options, rest = self.parse_known_args(words)
        options.rest = rest
        return options

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().strip()}")


def count(text: str) -> int:
    """An argument type."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"takes a whole number, 1 or more, not {text!r}")
    return int(text)
