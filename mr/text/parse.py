"""The first step of each text job: tokenise a chunk, and keep what that job needs of it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from mr.columns import Array, Texts, narrowed
from mr.kernels.grouping import count_codes
from mr.kernels.jit import kernel
from mr.kernels.spans import take_texts
from mr.records import Part
from mr.tables.cuts import Cuts
from mr.tables.line_job import ParseJob, Split
from mr.tables.lines import Lines
from mr.tables.verdicts import Verdicts
from mr.text.misra_gries import summarise
from mr.text.tokens import Tokens, tokenise
from mr.vocabulary.job import listing
from mr.vocabulary.sorting import rank_coded, sort_order

Arrays = Mapping[str, "Array | Texts"]


class WordCuts(Cuts):
    """Before a line or, far from any, after a space. Some corpora are one single line."""

    unit = "run of text without a space"
    _NEAR = 1 << 16

    def find(self, data: bytearray, at: int, ended: bool) -> int | None:
        line = super().find(data, at, ended)
        if len(data) <= at + self._NEAR or (line is not None and line <= at + self._NEAR):
            return line
        space = data.find(b" ", at - 1, line)
        return space + 1 if space >= 0 else line

    def overlong_line(self, data: bytearray, start: int, stop: int) -> None:
        return None


class TextJob(ParseJob):
    """Map only: byte ranges of files -> "lines" parts, with a piece for each "chunk"."""

    case: str

    cuts = Cuts()
    memory_per_byte = 32  # at worst, every word is short and new

    def keep(self, tokens: Tokens, lines: Lines) -> Arrays:
        raise NotImplementedError

    def map_split(self, split: Split) -> Iterator[Part]:
        for parts in self.map_lines(split, self._read, self.cuts):
            yield from parts

    def _read(self, lines: Lines) -> list[Part]:
        verdicts, text = Verdicts.of(lines), lines.text
        if not text[: lines.size].all():
            binary = np.minimum.reduceat(text[: lines.size], lines.bounds[:-1]) == 0
            verdicts.reject(binary, "it has a zero byte, so it is not text")
            text = text.copy()
            text[: lines.size][np.repeat(binary, np.diff(lines.bounds))] = ord(" ")
        tokens = tokenise(text, lines.size, lower=self.case == "lower")
        first, *others = self.account_for(self.source, verdicts)
        pieces = first.pieces | {"chunk": self.write("chunk", self.keep(tokens, lines))}
        counters = first.counters | {"tokens": len(tokens.starts)}
        return [replace(first, pieces=pieces, counters=counters), *others]


class CountWordsJob(TextJob):
    """Keeps the words, and how often each occurs."""

    cuts = WordCuts()

    def keep(self, tokens: Tokens, lines: Lines) -> Arrays:
        return _counted(tokens.words, count_codes(tokens.codes, len(tokens.words)))


class CountQueriesJob(TextJob):
    """Keeps the words, and how many lines have each."""

    def keep(self, tokens: Tokens, lines: Lines) -> Arrays:
        counts, last_line = np.zeros((2, len(tokens.words)), np.uint32)
        _count_lines(tokens.codes, _first_tokens(tokens, lines), last_line, counts)
        return _counted(tokens.words, counts)


class SummariseTermsJob(TextJob):
    """Keeps a Misra-Gries summary."""

    counters: int
    cuts = WordCuts()

    def keep(self, tokens: Tokens, lines: Lines) -> Arrays:
        return summarise(*tokens.spellings, self.counters)._asdict()


class ParseQueriesJob(TextJob):
    """Keeps the words, and as codes into them the "tokens" of lines that have three or more."""

    def keep(self, tokens: Tokens, lines: Lines) -> Arrays:
        lengths = np.diff(_first_tokens(tokens, lines))
        long_enough = lengths >= 3
        codes, words = rank_coded(tokens.codes[np.repeat(long_enough, lengths)], tokens.words)
        return listing(words) | {"tokens": codes, "lengths": narrowed(lengths[long_enough])}


def _counted(words: Texts, counts: Array) -> Arrays:
    order = sort_order(words)
    return listing(take_texts(words, order)) | {"counts": counts[order].astype(np.uint32)}


def _first_tokens(tokens: Tokens, lines: Lines) -> Array:
    """Line i has the tokens from result[i] up to result[i + 1]."""
    firsts = np.empty(len(lines.bounds), np.int64)
    _count_before(tokens.starts, lines.bounds, firsts)
    return firsts


@kernel
def _count_before(starts: Array, bounds: Array, counts: Array) -> None:
    token = line = 0
    while line < len(bounds):
        counts[line] = token
        within = token < len(starts) and starts[token] < bounds[line]
        token, line = token + within, line + (not within)


@kernel
def _count_lines(codes: Array, firsts: Array, last_line: Array, counts: Array) -> None:
    for line in range(1, len(firsts)):
        for code in codes[firsts[line - 1] : firsts[line]]:
            counts[code] += last_line[code] != line
            last_line[code] = line
