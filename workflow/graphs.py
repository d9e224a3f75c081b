"""Workflows on a graph, given as lines of `A -> B C D` or as a table of edges."""

from collections import Counter

import luigi

from mr.records import ReadOptions
from mr.store import StorePath
from tasks.graphs import AllPairs, FriendPairs, LinkingPages, graph
from tasks.parameters import Count, Option
from tasks.run import Run
from tasks.step import Step
from workflow.base import TableWorkflow, Workflow

_COLUMN_HELP = "in a table of edges, its name in the header or its number from 1"


class GraphWorkflow(Workflow):
    separator = TableWorkflow.separator
    source_column = Option("", _COLUMN_HELP)
    target_column = Option("", _COLUMN_HELP)

    def read_options(self) -> ReadOptions:
        chosen = {"source": self.source_column, "target": self.target_column}
        return ReadOptions(self.separator, columns={role: at for role, at in chosen.items() if at})

    def write_sample(self, folder: StorePath) -> dict[str, str]:
        from workflow.samples import write_link_sample

        return write_link_sample(folder)


class IncomingLinks(GraphWorkflow):
    """The pages that link to each page."""

    def pipeline(self, run: Run) -> list[Step]:
        return [LinkingPages.of(run, **graph(run, self.read_options(), mutual=False))]

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        pages = f"{counters['distinct']:,}, of which {counters['result_rows']:,} are linked to"
        return {"pages": pages, "links": f"{counters['links']:,} distinct"}


class MutualFriends(GraphWorkflow):
    """The friends that two friends share. A friendship listed one way counts both ways."""

    all_pairs = luigi.BoolParameter(
        positional=False, description="any two people, whether they are friends or not"
    )
    max_mentions = Count(10**9, "refuse --all-pairs if its lists would hold more names")

    def pipeline(self, run: Run) -> list[Step]:
        friends = graph(run, self.read_options(), mutual=True)
        if self.all_pairs:
            return [AllPairs.of(run, **friends, max_mentions=self.max_mentions)]
        return [FriendPairs.of(run, **friends)]

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        return {"people": f"{counters['distinct']:,}", "pairs": f"{counters['result_rows']:,}"}
