"""Which of a file's columns are coordinates, and the points that a chunk of it gives."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mr.columns import Array, Texts
from mr.kmeans.options import PointOptions
from mr.tables.cells import Cells
from mr.tables.texts import Text
from mr.tables.verdicts import Verdicts

NOT_MEASURED = re.compile(
    r"(?i:(.*[\W_])?id|name|(__)?index(_level_.*)?|label|class|cluster|target|unnamed: 0|)"
    r"|.*[a-z]I[dD]"
)


@dataclass(frozen=True)
class Columns:
    header: list[str]  # empty if there is none
    width: int
    coordinates: list[int]
    id: int | None
    lengths: dict[int, int] = field(default_factory=dict)  # of those that hold lists

    def wanted(self) -> list[int]:
        return [at for at in dict.fromkeys([*self.coordinates, self.id]) if at is not None]

    def name(self, column: int) -> str:
        return (self.header and self.header[column]) or f"column {column + 1}"

    def facts(self) -> dict[str, object]:
        names = [
            self.name(column) + f"_{place + 1}" * (column in self.lengths)
            for column in self.coordinates
            for place in range(self.lengths.get(column, 1))
        ]
        others = sorted(set(range(self.width)) - set(self.wanted()))
        return {
            "dimensions": len(names),
            "names": names if self.header else [],
            "left_out": [self.name(column) for column in others],
        }


class Points(NamedTuple):
    coordinates: Array
    ids: Texts | None
    columns: Columns
    verdicts: Verdicts


def reject_faulty(verdicts: Verdicts, cells: Cells, records: Array) -> None:
    """Cell i is from records[i]."""
    for reason, faulty in (cells.faults | cells.ambiguities).items():
        rejected = np.zeros(len(verdicts.good()), bool)
        rejected[records[faulty]] = True
        verdicts.reject(rejected, f"a coordinate {reason}", stops_run=reason in cells.ambiguities)


def choose_columns(
    text: Text, header: list[str], measured: list[bool], options: PointOptions
) -> Columns:
    """Unless the user chose: all that hold numbers, but those whose names say id or label."""
    width, folded = len(measured), [name.casefold() for name in header]

    def find(flag: str, word: str) -> list[int]:
        if word.casefold() in folded:
            return [folded.index(word.casefold())]
        span = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", word)
        if span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= width:
            return list(range(int(span[1]) - 1, int(span[2] or span[1])))
        known = ", ".join(header[:20]) or f"1 to {width}"
        raise text.fault(f"{flag} names {word!r}, and the columns are {known}.")

    id_column = find("--id", options.id)[0] if options.id else None
    if options.columns:
        chosen = [
            at for word in options.columns.split(",") for at in find("--columns", word.strip())
        ]
    else:
        named_otherwise = {at for at, name in enumerate(header) if NOT_MEASURED.fullmatch(name)}
        chosen = [
            at for at in range(width) if measured[at] and at not in {id_column, *named_otherwise}
        ]
    if not chosen:
        raise text.fault("no column holds coordinates. If some do, name them with --columns.")
    return Columns(header, width, list(dict.fromkeys(chosen)), id_column)
