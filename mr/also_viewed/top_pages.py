"""The last MapReduce: each page's list, with conditional probability and lift."""

from collections.abc import Callable

import numpy as np

from mr.columns import Array, Texts, take
from mr.related.top_related import TopRelatedJob
from mr.tables.ordered import plain_batch
from mr.tables.results import Batch


class TopPagesJob(TopRelatedJob):
    def origin_column(self, tiers: Array) -> dict[str, Texts]:
        return {}

    def batch_maker(self, ids: Texts, names: Texts) -> Callable[[Array, Array], Batch]:
        visitors, everyone = self.users_by_rank(), self.postings.counters()["users"]

        def batch(pages: Array, entries: Array) -> Batch:
            others, common = entries["other"], entries["support"].astype(np.int64)
            columns = {
                "page": take(ids, pages),
                "other_page": take(ids, others),
                "probability": common / visitors[pages],
                "lift": common * everyone / (visitors[pages] * visitors[others]),
                "common_visitors": common,
            }
            return plain_batch(columns)

        return batch
