"""What became of each line of a chunk: read, skipped, or rejected with its first fault."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.columns import Array, Texts, take, texts_of
from mr.kernels.spans import copy_spans
from mr.tables.decoding import as_utf8
from mr.tables.lines import Lines, Origin

_GOOD, _SKIPPED = 0, 1


@dataclass(frozen=True)
class Tally:
    """Of one origin."""

    origin: Origin
    lines: int
    rows: int
    rejects: dict[str, Array | Texts] | None  # line (from 0), reason, text, ambiguous


class Verdicts:
    """Masks have an entry for each record. A record is a line, unless quotes join several."""

    def __init__(
        self,
        origins: list[Origin],
        firsts: Array,
        show: Callable[[Array], Texts],
        line_of: Callable[[Array], Array] = np.asarray,
    ) -> None:
        """Origin i has the records from firsts[i] up to firsts[i + 1]."""
        self._origins, self._firsts, self._show, self._line_of = origins, firsts, show, line_of
        self._reasons, self._stops_run = ["good", "skipped"], [False, False]
        self._verdicts = np.zeros(firsts[-1], np.uint8)
        self._is_comment: Callable[[Array], Array] | None = None

    @classmethod
    def of(cls, lines: Lines, records: Array | None = None, *, joined: bool = False) -> Verdicts:
        """`records` are bounds like `lines.bounds`, and `joined` says if any may span lines."""
        bounds = lines.bounds if records is None else records

        def show(rows: Array) -> Texts:
            raw = copy_spans(lines.text, bounds[rows], bounds[rows + 1]).view(pa.large_binary())
            for pattern, replacement in {r"[\r\n]+$": "", r"\r\n|\r|\n": r"\\n"}.items():
                raw = pc.replace_substring_regex(raw, pattern, replacement)
            return as_utf8(raw.view(pa.large_string()))

        firsts = np.searchsorted(bounds, np.array([0, *lines.ends], bounds.dtype))
        if joined and len(bounds) != len(lines.bounds):
            return cls(
                lines.origins, firsts, show, lambda at: lines.bounds.searchsorted(bounds[at])
            )
        return cls(lines.origins, firsts, show)

    def skip(self, records: Array) -> None:
        """Blank lines, comments and the like are neither rows nor faults."""
        if records.any():
            self._verdicts[records & self.good()] = _SKIPPED

    def reject(self, records: Array, reason: str, *, stops_run: bool = False) -> None:
        if records.any():
            self._verdicts[records & self.good()] = len(self._reasons)
            self._reasons.append(reason)
            self._stops_run.append(stops_run)

    def excuse(self, is_comment: Callable[[Array], Array]) -> None:
        """Records, given by number, that pass this test are skipped instead of rejected."""
        self._is_comment = is_comment

    def good(self) -> Array:
        return self._verdicts == _GOOD  # type: ignore[no-any-return]

    def tallies(self) -> list[Tally]:
        unread = np.flatnonzero(self._verdicts)
        rejected = unread[self._verdicts[unread] > _SKIPPED]
        if self._is_comment:
            rejected = rejected[~self._is_comment(rejected)]
        rows = np.diff(self._firsts - unread.searchsorted(self._firsts)).tolist()
        cuts = rejected.searchsorted(self._firsts).tolist()
        tops = self._line_of(self._firsts).tolist()
        return [
            Tally(
                origin,
                tops[at + 1] - tops[at],
                rows[at],
                self._rejects(rejected[cuts[at] : cuts[at + 1]], tops[at]),
            )
            for at, origin in enumerate(self._origins)
        ]

    def _rejects(self, records: Array, top: int) -> dict[str, Array | Texts] | None:
        if not len(records):
            return None
        return {
            "line": self._line_of(records) - top,
            "reason": take(texts_of(self._reasons), self._verdicts[records]),
            "text": self._show(records),
            "ambiguous": np.array(self._stops_run)[self._verdicts[records]],
        }
