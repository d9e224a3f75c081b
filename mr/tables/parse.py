"""The parsing step: each source file by itself, so that a file is parsed only once."""

from collections.abc import Iterator
from dataclasses import replace

from mr.records import Part, ReadOptions, Schema, Source, SourceFile
from mr.tables.buckets import bucketed
from mr.tables.job import TableJob
from mr.tables.reader import read_chunk

Span = tuple[SourceFile, int, int]

_MEMORY_PER_BYTE = 16  # at worst, lines of six bytes
_SMALL_CHUNK, _LARGE_CHUNK = 8 << 20, 64 << 20


class ParseTableJob(TableJob):
    """Map only: byte ranges of files -> "lines" parts, each with a piece of bucketed "rows"."""

    source: Source
    schema: Schema
    read_options: ReadOptions
    parsed_before: list[Part]

    def reused_parts(self) -> list[Part]:
        return self.parsed_before

    def splits(self) -> list[list[Span]]:
        done = {part.key[1] for part in self.parsed_before}
        files = {f.digest: f for f in self.source.files if f.digest not in done}.values()
        size = self._chunk_bytes(sum(file.size for file in files))
        spans = [
            (file, start, min(start + size, file.size))
            for file in files
            for start in range(0, file.size, size)
        ]
        return self.shared_out(spans)

    def _chunk_bytes(self, total: int) -> int:
        # Small chunks stay in cache, but the next step makes a request for each.
        size = min(max(total // 64, _SMALL_CHUNK), _LARGE_CHUNK)
        fitting = self.resources.memory // (self.resources.threads * _MEMORY_PER_BYTE)
        return max(min(size, fitting, -(-total // self.resources.tasks)), 1)

    def map_split(self, split: list[Span]) -> Iterator[Part]:
        layout_of = self.layouts(self.schema, self.read_options)
        total = sum(file.size for file in self.source.files)

        def parse(span: Span) -> Part:
            file, start, stop = span
            layout = layout_of(file)
            chunk = read_chunk(file, start, stop, self.schema, layout, self.read_options)
            part = self.account_for(chunk, self.source, file, start, layout)
            if chunk.rows:
                rows = self.write("rows", bucketed(chunk.columns))
                part = replace(part, pieces={**part.pieces, "rows": rows})
            self.advance((stop - start) / total)
            return part

        yield from self.in_threads(parse, split)
