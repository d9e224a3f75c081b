"""The parsing step. A file's parts are filed under its digest, so that it is parsed only once."""

from collections.abc import Iterator
from dataclasses import replace

from mr.records import Part, ReadOptions, Schema, Source
from mr.tables.buckets import bucketed
from mr.tables.job import TableJob
from mr.tables.line_job import Split
from mr.tables.reader import Table


class ParseTableJob(TableJob):
    """Map only: spans of files -> "lines" parts, each chunk's first with its bucketed "rows"."""

    source: Source
    schema: Schema
    read_options: ReadOptions
    parsed_before: list[Part]

    def reused_parts(self) -> list[Part]:
        return self.parsed_before

    def splits(self) -> list[Split]:
        return self.line_splits(self.source, done={part.key[1] for part in self.parsed_before})

    def map_split(self, split: Split) -> Iterator[Part]:
        for parts in self.map_tables(split, self.schema, self.read_options, self._store):
            yield from parts

    def _store(self, table: Table) -> list[Part]:
        first, *others = self.account_for_table(self.source, table)
        if table.rows:
            rows = self.write("rows", bucketed(table.columns))
            first = replace(first, pieces={**first.pieces, "rows": rows})
        return [first, *others]
