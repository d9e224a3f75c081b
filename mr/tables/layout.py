"""How one file holds its table, and the blocks in which it is read."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from mr.columns import Array, Texts
from mr.tables.verdicts import Verdicts

SAMPLE_ROWS = 60


@dataclass(frozen=True)
class Layout:
    """Files whose layouts are equal can be read together."""

    form: Literal["delimited", "movies", "json_lines", "parquet"]
    fields: dict[str, int]  # the field that holds each role
    header: list[str]
    width: int = 0  # fields in a line
    separator: str = ""
    quoted: bool = False  # False: a quote mark may be just a character
    # Rows from the top of the file. They help any block to tell how numbers and dates are written.
    sample: list[list[str]] = field(default_factory=list, compare=False)

    def sample_of(self, role: str) -> list[str]:
        at = self.fields[role]
        return [row[at] for row in self.sample if at < len(row)]

    def label(self, role: str) -> str:
        at = self.fields[role]
        return (self.header[at] if at < len(self.header) else "") or f"column {at + 1}"


class Block(NamedTuple):
    layout: Layout
    content: Any  # of the type that the form's module makes
    size: int


class Columns(NamedTuple):
    """Blocks cut into columns: by role, each record's code and the distinct cells."""

    cells: dict[str, tuple[Array, Texts | Array]]
    verdicts: Verdicts
