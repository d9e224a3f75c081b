"""User statistics: the first steps of related items, then one MapReduce."""

import math
from typing import Any, ClassVar

from mr.records import Source
from tasks import related
from tasks.run import Run
from tasks.step import Step


class UserItems(related.ItemCounts):
    keeps: ClassVar[Any] = ()


class UserValues(related.UserPostings):
    keeps: ClassVar[Any] = ()
    max_pairs = math.inf  # no pair is formed


class UserMeans(Step):
    """Each user's items and mean value, with their percentiles and histogram."""

    job = "mr.user_stats.user_means:UserMeansJob"


def user_stats(run: Run, rows: Step, repeats: str) -> UserMeans:
    items = UserItems.of(run, rows=rows, aliases=Source("aliases", []))
    postings = UserValues.of(run, rows=rows, items=items, repeats=repeats, scale="none")
    return UserMeans.of(run, postings=postings)
