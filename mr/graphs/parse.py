"""The first step of the graph jobs. A file is either lines with arrows, or a table of edges."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mr.columns import join_texts
from mr.graphs.arrows import Links, has_arrows, read_arrows
from mr.kernels.grouping import gather
from mr.records import Part
from mr.tables.layout import SAMPLE_ROWS, Block
from mr.tables.line_job import Split
from mr.tables.lines import Lines
from mr.tables.parse import ParseTableJob
from mr.tables.reader import Table, blocks_of, read_table
from mr.tables.texts import Text
from mr.vocabulary.job import listing
from mr.vocabulary.sorting import rank_texts


class ParseLinksJob(ParseTableJob):
    """Map only: spans of files -> "lines" parts, with a piece for each "chunk".

    That has the chunk's names, and as codes into them the "sources" and "targets" of its links.
    """

    memory_per_byte = 32  # at worst, every name is short and new

    def map_split(self, split: Split) -> Iterator[Part]:
        for parts in self.map_chunks(split, self._chunks, self._read, lambda chunk: chunk.size):
            yield from parts

    def _chunks(self, text: Text) -> Iterator[Lines | Block]:
        if text.parquet or not has_arrows(text.first_lines(SAMPLE_ROWS)):
            return blocks_of(text, self.schema, self.read_options)
        text.require_text()
        return text.chunks()

    def _read(self, batch: list[Lines | Block]) -> list[Part]:
        parts = []
        if with_arrows := [chunk.decoded() for chunk in batch if isinstance(chunk, Lines)]:
            links, verdicts = read_arrows(Lines.joined(with_arrows))
            parts += self._stored(links, self.account_for(self.source, verdicts))
        blocks = [chunk for chunk in batch if isinstance(chunk, Block)]
        for _, alike in itertools.groupby(blocks, lambda block: block.layout):
            table = read_table(list(alike), self.schema, self.read_options)
            parts += self._stored(_links_of(table), self.account_for_table(self.source, table))
        return parts

    def _stored(self, links: Links, accounts: list[Part]) -> list[Part]:
        ranks, names = rank_texts(links.names)
        ends = {"sources": gather(ranks, links.sources), "targets": gather(ranks, links.targets)}
        first, *others = accounts
        piece = self.write("chunk", listing(names) | ends)
        return [replace(first, pieces=first.pieces | {"chunk": piece}), *others]


def _links_of(table: Table) -> Links:
    sources, targets = table.columns["source"], table.columns["target"]
    names = join_texts([sources.values, targets.values])
    return Links(names, sources.codes, targets.codes + np.uint32(len(sources.values)))
