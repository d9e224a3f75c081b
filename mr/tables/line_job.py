"""The base of jobs that read users' files line by line.

def map_split(self, split):
    def read(lines: Lines) -> list[Part]:
        texts, verdicts = lines.texts(), Verdicts.of(lines)
        verdicts.skip(is_empty(texts))
        verdicts.reject(~matches(texts, PATTERN), "it is not a log line")
        ...  # store what verdicts.good() picks; lines.origins[0] can key it
        return self.account_for(self.source, verdicts)

    for parts in self.map_lines(split, read):
        yield from parts
"""

import itertools
from collections.abc import Callable, Collection, Iterator
from typing import TypeAlias, TypeVar

from mr.heap import reusing_memory
from mr.job import BlockJob
from mr.records import Part, Source, Span
from mr.tables.cuts import Cuts
from mr.tables.lines import Lines
from mr.tables.streams import batches, drain
from mr.tables.texts import Text, texts_of_span
from mr.tables.verdicts import Verdicts

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")
Split: TypeAlias = list[list[Span]]  # groups of spans; a group's small files are read together

_SMALL_CHUNK, _LARGE_CHUNK = 8 << 20, 64 << 20
_FILES_READ_APART = 64


class LineJob(BlockJob):
    memory_per_byte = 16  # what the work on a chunk takes

    def line_splits(self, source: Source, done: Collection[str] = ()) -> list[Split]:
        """Files whose digests are in `done` are left out."""
        files = {file.digest: file for file in source.files if file.digest not in done}.values()
        total = sum(file.size for file in files)
        # Small chunks stay in cache, but the next step makes a request for each.
        size = min(max(total // 64, _SMALL_CHUNK), _LARGE_CHUNK)
        room = self.resources.memory // self.resources.threads // self.memory_per_byte
        size = max(min(size, room), 1)
        step = max(min(size, -(-total // self.resources.tasks)), 1)
        spans = [
            Span(file, start, min(start + step, file.size), size, 1 / max(total, 1))
            for file in files
            for start in range(0, max(file.size, 1), step)
        ]
        # Files that are read together are read again together, so only many are grouped.
        least = -(-step // max(-(-len(files) // _FILES_READ_APART), 1))
        small = [span for span in spans if span.file.size <= step]
        groups = batches(small, lambda span: max(span.file.size, least), 2 * step)
        return self.shared_out([*([span] for span in spans if span.file.size > step), *groups])

    def map_lines(
        self, split: Split, work: Callable[[Lines], Result], cuts: Cuts | None = None
    ) -> list[Result]:
        """`work` on each chunk of the split, as valid UTF-8, on all threads. Reports progress."""

        def chunks(text: Text) -> Iterator[Lines]:
            if text.parquet:
                raise text.fault("this is a Parquet file, and lines of text are needed.")
            text.require_text()
            return text.chunks(cuts or Cuts())

        def read(batch: list[Lines]) -> Result:
            return work(Lines.joined([lines.decoded() for lines in batch]))

        return self.map_chunks(split, chunks, read, lambda lines: lines.size)

    def map_chunks(
        self,
        split: Split,
        chunks_of: Callable[[Text], Iterator[Chunk]],
        work: Callable[[list[Chunk]], Result],
        size_of: Callable[[Chunk], int],
    ) -> list[Result]:
        """The general form: `work` gets one chunk, or several small ones."""

        def chunks(span: Span) -> Iterator[Chunk]:
            for text in texts_of_span(span):
                yield from chunks_of(text)
            if span.share_per_byte:
                self.advance((span.stop - span.start) * span.share_per_byte)

        streams = [
            batches(
                itertools.chain.from_iterable(map(chunks, group)), size_of, group[0].chunk_bytes
            )
            for group in split
        ]
        with reusing_memory():
            return drain(streams, work, self.resources.threads)

    def account_for(self, source: Source, verdicts: Verdicts) -> list[Part]:
        """Parts of kind "lines", from which the driver reports rows and rejects."""
        parts = []
        for tally in verdicts.tallies():
            origin, rejects = tally.origin, tally.rejects
            counters = {
                f"{source.option}_rows": tally.rows,
                f"{source.option}_rejected": len(rejects["line"]) if rejects else 0,
            }
            facts = origin.facts | {"lines": tally.lines, "member": origin.member}
            if rejects and rejects["ambiguous"].any():
                facts["ambiguous"] = True
            pieces = {"rejects": self.write("rejects", rejects)} if rejects else {}
            key = [source.option, origin.file.digest, *origin.place]
            parts.append(Part("lines", key, pieces, counters, facts))
        if others := sorted({part.key[1] for part in parts} - {parts[0].key[1]}):
            parts[0].facts["read_with"] = others
        return parts


class ParseJob(LineJob):
    """A source's first step. A file's parts are filed under its digest, and it is parsed once."""

    source: Source
    parsed_before: list[Part]

    def reused_parts(self) -> list[Part]:
        return self.parsed_before

    def splits(self) -> list[Split]:
        return self.line_splits(self.source, {part.key[1] for part in self.parsed_before})
