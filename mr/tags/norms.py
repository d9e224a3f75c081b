"""MapReduces 8, 9, 11, 12, 16 and 17: the norm of each profile under one weighting."""

from collections.abc import Iterator

from mr.job import BlockJob
from mr.records import Manifest, Part
from mr.tags.measures import Bm25, Scaling
from mr.tags.profiles import Side


class NormsJob(BlockJob):
    """Map only: partitions of profiles -> "norms" for each."""

    counts: Manifest
    sizes: Manifest | None = None
    weighting: str
    bm25: Bm25 = Bm25()

    def splits(self) -> list[list[int]]:
        return self.shared_out(range(len(Side(self.read, self.counts))))

    def map_split(self, split: list[int]) -> Iterator[Part]:
        side = Side(self.read, self.counts, self.sizes)
        for partition in split:
            norms = side.weighted(partition, Scaling(self.weighting, "norm"), self.bm25).divisors
            yield Part("norms", partition, {"norms": self.write("norms", {"norms": norms})})
