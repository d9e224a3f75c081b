"""The base of jobs that read users' tables."""

import itertools
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from mr.columns import Texts, join_texts
from mr.errors import InputError
from mr.records import Part, ReadOptions, Schema, Source, SourceFile
from mr.tables.layout import Block
from mr.tables.line_job import LineJob, Result, Split
from mr.tables.reader import Table, blocks_of, read_table


class TableJob(LineJob):
    def map_tables(
        self, split: Split, schema: Schema, options: ReadOptions, work: Callable[[Table], Result]
    ) -> list[Result]:
        """`work` on each chunk of the split, on all threads."""

        def read(batch: list[Block]) -> list[Result]:
            alike = itertools.groupby(batch, lambda block: block.layout)
            return [work(read_table(list(blocks), schema, options)) for _, blocks in alike]

        results = self.map_chunks(
            split, lambda text: blocks_of(text, schema, options), read, lambda block: block.size
        )
        return list(itertools.chain.from_iterable(results))

    def account_for_table(self, source: Source, table: Table) -> list[Part]:
        first, *others = self.account_for(source, table.verdicts)
        return [replace(first, facts=first.facts | {"reading": table.reading}), *others]

    def read_lookup(self, source: Source, schema: Schema) -> tuple[list[Texts], list[Part]]:
        """A whole table of texts, such as names. Only a strict schema's faults stop the run."""
        tables, accounts = [], []
        for file in {file.digest: file for file in source.files}.values():
            try:
                tables += self._read_whole(file, schema)
            except InputError as error:
                if schema.strict:
                    raise
                key = [source.option, file.digest]
                accounts.append(Part("unreadable", key, facts={"fault": error.fault}))
        accounts += [part for table in tables for part in self.account_for_table(source, table)]
        columns = [
            join_texts([table.columns[column.role].decoded() for table in tables])
            for column in schema.columns
        ]
        return columns, accounts

    def _read_whole(self, file: SourceFile, schema: Schema) -> list[Table]:
        splits = self.line_splits(Source("", [file]))
        spans = [[replace(span, share_per_byte=0)] for s in splits for group in s for span in group]
        tables = self.map_tables(spans, schema, ReadOptions(), lambda table: table)
        if schema.strict:
            _require_every_line(tables)
        return tables


def _require_every_line(tables: list[Table]) -> None:
    lines_read: Counter[str] = Counter()
    for tally in (tally for table in tables for tally in table.verdicts.tallies()):
        origin = tally.origin
        if tally.rejects:
            above = origin.facts.get("lines_above", 0) + lines_read[origin.member]
            line, reason = above + tally.rejects["line"][0] + 1, tally.rejects["reason"][0]
            raise origin.fault(f"{reason}.", line)
        lines_read[origin.member] += tally.lines
