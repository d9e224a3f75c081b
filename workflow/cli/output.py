"""What a subcommand prints: aligned text, with emphasis only on a terminal, or JSON."""

import json
import os
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

# A name from the data must not be able to move the cursor or start a line of its own.
_VISIBLE = {code: repr(chr(code))[1:-1] for code in [*range(0x20), *range(0x7F, 0xA0)]}


class Heading(str):
    """A line that is bold on a terminal."""


class Answer(NamedTuple):
    data: Any  # for --json
    lines: Iterable[str]  # for people, one line each
    exit_status: int = 0


def show(answer: Answer, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(answer.data, indent=2, allow_nan=False), flush=True)
        return
    styled = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for line in answer.lines:
        text = visible(line).encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding)
        print(f"\x1b[1m{text}\x1b[0m" if styled and isinstance(line, Heading) else text)
    sys.stdout.flush()


def visible(text: str) -> str:
    return text.translate(_VISIBLE)


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], decimals: int = 4) -> list[str]:
    """Lines of aligned columns. Numbers go to the right."""
    rows = list(rows)
    numeric = [any(isinstance(row[at], int | float) for row in rows) for at in range(len(header))]
    cells = [list(header), *([_cell(value, decimals) for value in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

    def aligned(row: list[str]) -> str:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        padded = zip(row, gaps, numeric, strict=True)
        return "  ".join(
            gap + cell if right else cell + gap for cell, gap, right in padded
        ).rstrip()

    return [Heading(aligned(cells[0])), *map(aligned, cells[1:])]


def _cell(value: Any, decimals: int) -> str:
    if isinstance(value, float):
        return f"{value:.{decimals}f}"
    return f"{value:,}" if isinstance(value, int) else visible("" if value is None else str(value))


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(bool(unicodedata.combining(character)) for character in text)
