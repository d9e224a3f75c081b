"""The step that parses a table."""

from collections.abc import Iterator
from dataclasses import replace

from mr.records import Part, ReadOptions, Schema
from mr.tables.buckets import bucketed
from mr.tables.job import TableJob
from mr.tables.line_job import ParseJob, Split
from mr.tables.reader import Table


class ParseTableJob(ParseJob, TableJob):
    """Map only: spans of files -> "lines" parts, each chunk's first with its bucketed "rows"."""

    schema: Schema
    read_options: ReadOptions

    def map_split(self, split: Split) -> Iterator[Part]:
        for parts in self.map_tables(split, self.schema, self.read_options, self._store):
            yield from parts

    def _store(self, table: Table) -> list[Part]:
        first, *others = self.account_for_table(self.source, table)
        if table.rows:
            rows = self.write("rows", bucketed(table.columns))
            first = replace(first, pieces={**first.pieces, "rows": rows})
        return [first, *others]
