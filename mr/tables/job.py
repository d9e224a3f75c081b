"""The base of jobs that read users' files."""

import functools
from collections.abc import Callable

from mr.columns import Texts, join_texts
from mr.errors import RunError
from mr.job import BlockJob
from mr.records import Part, ReadOptions, Schema, Source, SourceFile
from mr.tables.layout import Layout, find_layout
from mr.tables.reader import Chunk, read_chunk

_LOOKUP_CHUNK_BYTES = 8 << 20


class TableJob(BlockJob):
    """Each range read gives a Part of kind "lines", from which the driver reports rejects."""

    def layouts(self, schema: Schema, options: ReadOptions) -> Callable[[SourceFile], Layout]:
        return functools.lru_cache(16)(lambda file: find_layout(file, schema, options))

    def account_for(
        self, chunk: Chunk, source: Source, file: SourceFile, start: int, layout: Layout
    ) -> Part:
        rejected = len(chunk.rejects["line"])
        return Part(
            "lines",
            [source.option, file.digest, start],
            {"rejects": self.write("rejects", chunk.rejects)} if rejected else {},
            {f"{source.option}_rows": chunk.rows, f"{source.option}_rejected": rejected},
            {
                "lines": chunk.lines,
                "lines_above": layout.lines_above,
                "ambiguous": bool(chunk.rejects["ambiguous"].any()),
            },
        )

    def read_lookup(self, source: Source, schema: Schema) -> tuple[list[Texts], list[Part]]:
        """A whole table of texts, such as names. Its faults are reported and stop nothing."""
        options = ReadOptions()
        layout_of = self.layouts(schema, options)

        def read(span: tuple[SourceFile, int]) -> tuple[Chunk | None, Part]:
            file, start = span
            try:
                layout = layout_of(file)
                chunk = read_chunk(
                    file, start, start + _LOOKUP_CHUNK_BYTES, schema, layout, options
                )
            except RunError as error:
                fault = str(error).removeprefix(file.url)
                return None, Part(
                    "unreadable", [source.option, file.digest, start], facts={"fault": fault}
                )
            return chunk, self.account_for(chunk, source, file, start, layout)

        files = {file.digest: file for file in source.files}.values()
        spans = [(f, start) for f in files for start in range(0, f.size, _LOOKUP_CHUNK_BYTES)]
        results = self.in_threads(read, spans)
        columns = [
            join_texts([chunk.columns[column.role].decoded() for chunk, _ in results if chunk])
            for column in schema.columns
        ]
        return columns, [part for _, part in results]
