"""Between a finished vocabulary's numbers, its names, and the chunks' own codes."""

from functools import cached_property

import numpy as np

from mr.columns import Array, Texts, join_texts, offsets_of
from mr.errors import RunError
from mr.job import BlockJob
from mr.kernels.spans import copy_spans, spans_of, take_texts
from mr.records import Manifest

_MOST_NAMES = (1 << 32) - 1


class Vocabulary:
    """A name's number is its rank among all names."""

    def __init__(self, job: BlockJob, manifest: Manifest) -> None:
        ranges = manifest.of_kind("range")
        self._files = job.in_threads(job.read, manifest.pieces_named("range"))
        self._firsts = offsets_of(np.array([part.counters["distinct"] for part in ranges]))
        size = sum(part.facts["letters"] for part in ranges) + 8 * len(self)
        self._fits = 4 * size <= job.resources.memory
        if len(self) > _MOST_NAMES:
            raise RunError(f"There are {len(self):,} names, and the limit is {_MOST_NAMES:,}.")

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def numbers_of(self, chunk: int) -> Array:
        """The number of each of that chunk's own names."""
        return np.concatenate(
            [
                file.array("codes", *file.array("code_starts", chunk, chunk + 2)).astype(np.uint32)
                + np.uint32(first)
                for file, first in zip(self._files, self._firsts, strict=False)
            ]
        )

    def names(self, numbers: Array) -> Texts:
        return copy_spans(*self.spans(numbers))

    def spans(self, numbers: Array) -> tuple[Array, Array, Array]:
        """Some text, and where the name of each number starts and stops in it."""
        if self._fits:
            return spans_of(self._all_names, numbers)
        wanted, places = np.unique(numbers, return_inverse=True)
        shares = np.split(wanted, wanted.searchsorted(self._firsts[1:-1]))
        found = [
            take_texts(file.texts("names", own[0] - first, own[-1] - first + 1), own - own[0])
            for file, first, own in zip(self._files, self._firsts, shares, strict=False)
            if len(own)
        ]
        return spans_of(join_texts(found), places)

    @cached_property
    def _all_names(self) -> Texts:
        return join_texts([file.texts("names") for file in self._files])
