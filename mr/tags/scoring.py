"""What the jobs that score users against all items share."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from mr.job import BlockJob
from mr.records import Manifest
from mr.tags.assignments import Assignments
from mr.tags.blocks import Carriers, carriers_of, empty_block
from mr.tags.lanes import LANES
from mr.tags.measures import Bm25
from mr.tags.profiles import Side, Weighted

Shelf = tuple[Weighted, Carriers]  # a partition of items, ready to be scored

_MEMORY_PER_ENTRY = 48
_RUNS_PER_THREAD = 4


class ScoringJob(BlockJob):
    """A task holds some users, and has the items pass by one partition at a time."""

    assignments: Manifest
    user_counts: Manifest
    item_counts: Manifest
    user_sizes: Manifest | None = None
    item_sizes: Manifest | None = None
    user_norms: Manifest | None = None
    item_norms: Manifest | None = None
    bm25: Bm25 = Bm25()

    @functools.cached_property
    def users(self) -> Side:
        return Side(self.read, self.user_counts, self.user_sizes, self.user_norms)

    @functools.cached_property
    def items(self) -> Side:
        return Side(self.read, self.item_counts, self.item_sizes, self.item_norms)

    def splits(self) -> list[list[int]]:
        return self.shared_out(range(len(self.users)))

    def shelves(self, weighted: Callable[[int], Weighted]) -> Callable[[], Iterator[Shelf]]:
        """A way to go through all item partitions. If they fit, they are prepared only once."""

        def prepare(partition: int) -> Shelf:
            items = weighted(partition)
            return items, carriers_of(items, self.items.tag_count)

        fit = 2 * _MEMORY_PER_ENTRY * self.items.total("entries") < self.resources.memory
        shelf = functools.cache(prepare) if fit else prepare
        return lambda: map(shelf, range(len(self.items)))

    def scan(
        self,
        kernel: Callable[..., None],
        users: Weighted,
        own: Assignments,
        shelf: Shelf,
        findings: Any,
        share: float,
    ) -> None:
        """Run a kernel such as `keep_best` for all of `users`, as `share` of the whole job."""
        count, facts = len(users.owners), self.assignments.of_kind("assignments")[0].facts
        step = LANES * -(-count // (LANES * _RUNS_PER_THREAD * self.resources.threads))

        def run(span: tuple[int, int]) -> None:
            block = empty_block(users, shelf[0], facts["tags"], facts["items"])
            kernel(block, users, own, *span, *shelf, findings)
            self.advance(share * (span[1] - span[0]) / count / len(self.items))

        self.in_threads(run, itertools.pairwise([*range(0, count, step), count]))
