"""The last step of TopTerms."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from mr.errors import UsageError
from mr.job import BlockJob, Pairs
from mr.records import Manifest, Part, Piece
from mr.tables.ordered import Columns, write_ordered, write_run
from mr.text.misra_gries import Summary, largest_error, merge

_MEMORY_PER_BYTE = 10  # of the summaries being merged
_ALWAYS_FITS = 1 << 20


class MergeSummariesJob(BlockJob):
    """Map: some chunks' summaries -> one. Reduce: those -> one, with its bounds."""

    summaries: Manifest
    counters: int

    def splits(self) -> list[tuple[int, list[Piece]]]:
        return list(enumerate(self.shared_out(self.summaries.pieces_named("chunk"))))

    def map_split(self, split: tuple[int, list[Piece]]) -> Pairs:
        number, pieces = split
        yield "summaries", (number, self.write("summary", self._merged(pieces)._asdict()))

    def reduce_key(self, key: str, values: list[tuple[int, Piece]]) -> Iterator[Part]:
        summary = self._merged(piece for _, piece in sorted(values))
        error = largest_error(summary, self.summaries.counters()["tokens"], self.counters)

        def present(rows: Columns) -> Columns:
            lower = rows["count"]
            return {"term": rows["term"], "lower_bound": lower, "upper_bound": lower + error}

        keys = {"count": summary.counts, "term": summary.terms}
        run = write_run(self, keys, descending=["count"])
        result = write_ordered(self, "top_terms", [run], present)
        yield replace(result, counters=result.counters | {"largest_error": error})

    def _merged(self, pieces: Iterable[Piece]) -> Summary:
        """As many at a time as fit, since each merge loses counts."""
        room = max(self.resources.memory // _MEMORY_PER_BYTE, _ALWAYS_FITS)
        held: list[Summary] = []
        size = 0
        for piece in pieces:
            if held and size + piece.size > room:
                held = [merge(held, self.counters)]
                size = held[0].terms.nbytes + held[0].counts.nbytes
                if size > room:
                    raise UsageError(
                        f"{self.counters:,} counters do not fit in memory. Lower --counters or "
                        "raise --memory, or use WordCount, which counts every word on disk."
                    )
            file = self.read(piece)
            held.append(Summary(file.texts("terms"), file.array("counts")))
            size += piece.size
        return merge(held, self.counters)
