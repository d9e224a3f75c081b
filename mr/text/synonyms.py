"""The last step of PseudoSynonyms."""

from collections.abc import Iterator

from mr.adjacency.overlaps import inverted, of_all_pairs
from mr.adjacency.pairs import Block, unpacked
from mr.adjacency.tiles import Finder, TileJob
from mr.records import Part, Piece
from mr.tables.ordered import Columns, write_ordered
from mr.vocabulary.lookup import Vocabulary


class WordPairsJob(TileJob):
    """Map: a tile of words -> the pairs with enough contexts in common. Reduce: the result."""

    min_contexts: int

    def finder(self, right: Block) -> Finder:
        index, least = inverted(right), self.min_contexts
        return lambda left, rows, room: of_all_pairs(left, rows, index, least, room, listed=False)

    def reduce_key(self, key: str, runs: list[Piece]) -> Iterator[Part]:
        vocabulary = Vocabulary(self, self.vocabulary)

        def present(rows: Columns) -> Columns:
            word, other = map(vocabulary.names, unpacked(rows["pair"]))
            return {"word": word, "other_word": other, "contexts": rows["count"]}

        yield write_ordered(self, "pseudo_synonyms", runs, present)
