"""The steps of the graph workflows: parsing, the vocabulary, numbered links, and the result."""

from typing import Any

from mr.graphs.schema import EDGES
from mr.records import ReadOptions
from tasks.parse import ParseTable
from tasks.run import Run
from tasks.step import Step
from tasks.vocabulary import Vocabulary


class ParseLinks(ParseTable):
    """Each chunk's links, as codes into its own names."""

    job = "mr.graphs.parse:ParseLinksJob"


class Links(Step):
    """Each chunk's links as sorted pairs of numbers, target first."""

    job = "mr.graphs.links:LinksJob"


class LinkingPages(Step):
    """Each page, with the pages that link to it."""

    job = "mr.graphs.incoming_links:LinkingPagesJob"


class FriendPairs(Step):
    """Each two friends, with the friends that they share."""

    job = "mr.graphs.mutual_friends:FriendPairsJob"


class AllPairs(Step):
    """Each two people, with the friends that they share."""

    job = "mr.graphs.mutual_friends:AllPairsJob"


def graph(run: Run, options: ReadOptions, *, mutual: bool) -> dict[str, Any]:
    """The inputs of a last step."""
    chunks = ParseLinks.of(run, source=run.sources["source"], schema=EDGES, read_options=options)
    names = Vocabulary.of(run, chunks=chunks)
    return {
        "vocabulary": names,
        "pairs": Links.of(run, chunks=chunks, vocabulary=names, mutual=mutual),
    }
