"""The parsing step for web logs: each line is a view, a discard or a reject."""

from collections.abc import Iterator

import numpy as np

from mr.also_viewed.log_fields import BLANK, FAULTS, find_log_fields
from mr.also_viewed.rules import ViewRules
from mr.also_viewed.views import find_views
from mr.records import Part
from mr.tables.buckets import bucketed
from mr.tables.line_job import ParseJob, Split
from mr.tables.lines import Lines
from mr.tables.reader import Coded
from mr.tables.verdicts import Verdicts


class ParseLogsJob(ParseJob):
    """Map only: chunks of logs -> "lines" parts, and "views" with a piece of bucketed "rows"."""

    rules: ViewRules

    def map_split(self, split: Split) -> Iterator[Part]:
        for parts in self.map_lines(split, self._parse):
            yield from parts

    def _parse(self, lines: Lines) -> list[Part]:
        fields = find_log_fields(lines.text, lines.size)
        verdicts = Verdicts.of(lines, fields.lines)
        verdicts.skip(fields.verdicts == BLANK)
        for fault, reason in FAULTS.items():
            verdicts.reject(fields.verdicts == fault, reason)
        accounts = self.account_for(self.source, verdicts)

        views = find_views(lines.text, fields, self.rules)
        counters = {f"discarded_{reason}": count for reason, count in views.discarded.items()}
        counters["views"] = count = len(views.moments)
        moments = Coded(np.arange(count, dtype=np.uint32), views.moments)
        columns = {"user": views.visitors, "item": views.pages, "moment": moments}
        pieces = {"rows": self.write("rows", bucketed(columns))} if count else {}
        return [*accounts, Part("views", accounts[0].key, pieces, counters)]
