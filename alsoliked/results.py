"""One published version, as DataFrames."""

import os
from functools import cached_property
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import pandas as pd

from mr.errors import UsageError
from tasks.published import Published, one_published
from workflow.lookups.lists import Lists
from workflow.lookups.recommendations import recommendations
from workflow.lookups.rows import all_rows
from workflow.lookups.tags import TagSite
from workflow.report import write_report
from workflow.report.limits import DEFAULT_USERS, Limits

Address: TypeAlias = str | os.PathLike[str]
Id: TypeAlias = str | int


class Results:
    """It goes on reading the version that it was made for, whatever is published later."""

    def __init__(self, published: Published) -> None:
        self._published = published
        self._temporary: TemporaryDirectory[str] | None = None
        self.out: str = published.places.out.url
        self.workflow: str = published.workflow
        self.version: str = published.version.id
        self.counters: dict[str, int] = dict(published.version.counters)
        files = published.version.results
        self._tables = {
            name.rpartition("/")[2].removesuffix(".parquet"): name
            for name in files
            if name.endswith(".parquet")
        }

    def __repr__(self) -> str:
        return f"<Results of {self.workflow} in {self.out}: {', '.join(self.tables)}>"

    @property
    def tables(self) -> list[str]:
        return list(self._tables)

    def table(self, name: str | None = None) -> pd.DataFrame:
        """A whole result. `name` is one of `tables`, and is needed if there are several."""
        if name is None and len(self.tables) == 1:
            name = self.tables[0]
        if name not in self._tables:
            raise UsageError(f"Name one of {self.workflow}'s tables: {', '.join(self.tables)}.")
        return all_rows(self._published.result(self._tables[name])).to_pandas()

    def related(self, item: Id) -> pd.DataFrame:
        """The list of an item or page, by id or name."""
        rows = self._lists.of(self._lists.catalogue.find(str(item)))
        return _ranked(rows, ["id", "name", "score", "common_users"])

    def recommend(
        self, user: Id, *, top: int | None = None, measure: str | None = None
    ) -> pd.DataFrame:
        """`measure` chooses among those of TagRecommendations."""
        rows = recommendations([self._published], str(user), top, measure)["recommendations"]
        return _ranked(rows, ["id", "name", "score", "because"])

    def score(self, user: Id, item: Id) -> dict[str, float]:
        """The seven tag scores of any pair, by measure."""
        return dict(TagSite(self._published).pair(str(user), str(item))["scores"])

    def explain(self, item: Id, other: Id) -> dict[str, Any]:
        """What `alsoliked explain --json` prints."""
        from workflow.lookups.explanation import Explanation  # it loads Numba

        pair = (self._lists.catalogue.find(str(each)) for each in (item, other))
        return Explanation(self._lists, *pair).facts()

    def report(self, to: Address | None = None, *, users: bool = False) -> str:
        """Writes the report of this version, by default as OUT/report.html, and says where."""
        limits = Limits(users=DEFAULT_USERS if users else 0)
        return write_report([self._published], None if to is None else os.fspath(to), limits)[0].url

    @cached_property
    def _lists(self) -> Lists:
        return Lists(self._published)


def load(out: Address, workflow: str | None = None) -> Results:
    """What is published in `out`. `workflow` is needed if several share it."""
    return Results(one_published(os.fspath(out), workflow))


def _ranked(rows: list[dict[str, Any]], usual: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=None if rows else ["rank", *usual]).set_index("rank")
