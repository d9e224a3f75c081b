"""The named workflows: `luigi --module workflow NAME --source SOURCE --out OUT`.

They are imported only when Luigi or a caller asks, since a look-up has no time to load Luigi.
"""

import importlib
import os
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple


class Listing(NamedTuple):
    module: str
    purpose: str
    example: str  # options for `alsoliked --help`, besides --out


WORKFLOWS = {
    "RelatedArtists": Listing(
        "related", "related artists, from play counts", "--source plays.tsv --names artists.tsv"
    ),
    "RelatedItems": Listing(
        "related", "related items, from ratings", "--source ratings.csv --names movies.csv"
    ),
    "TagRecommendations": Listing(
        "tags", "items for each user, from tags", "--source tagged.tsv --names items.tsv"
    ),
    "EvaluateTags": Listing("tags", "how well each tag measure predicts", "--source tagged.tsv"),
    "AlsoViewed": Listing(
        "also_viewed", "pages viewed together, from web logs", "--source 'logs/access.log*'"
    ),
    "RecommendItems": Listing(
        "related", "each user's top unseen items", "--source purchases.csv --measure auto"
    ),
    "EvaluateRelated": Listing(
        "related", "how well each measure predicts held-out rows", "--source ratings.csv"
    ),
    "UserStats": Listing("user_stats", "items and mean value per user", "--source ratings.csv"),
    "KMeans": Listing("kmeans", "clusters of points", "--source points.csv --k 8"),
    "Nightly": Listing("nightly", "the workflows of a config file, for a date", "--config n.cfg"),
    "Export": Listing("export", "the export, as a Luigi task", "--out OUT --url sqlite:///my.db"),
    "WordCount": Listing("text", "how often each word occurs", "--source books/ --case lower"),
    "TopTerms": Listing("text", "frequent words, in fixed memory", "--source queries.txt"),
    "ImportantTokens": Listing("text", "tokens in several queries", "--source queries.txt"),
    "PseudoSynonyms": Listing("text", "words between the same neighbours", "--source queries.txt"),
    "MutualFriends": Listing("graphs", "the friends that two share", "--source friends.txt"),
    "IncomingLinks": Listing("graphs", "the pages that link to each", "--source links.txt"),
}


def __getattr__(name: str) -> Any:
    if name not in WORKFLOWS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"workflow.{WORKFLOWS[name].module}"), name)


def register(names: Iterable[str] = WORKFLOWS) -> None:
    """Luigi knows a task by name once its class exists."""
    for name in names:
        __getattr__(name)


def _named_in_command() -> list[str]:
    """Luigi builds nine parsers with all known tasks' options, so fewer tasks start sooner."""
    if os.path.basename(sys.argv[0]) != "luigi" or not WORKFLOWS.keys() & sys.argv:
        return []
    return [name for name in WORKFLOWS if any(name in word for word in sys.argv)]


if "luigi" in sys.modules:
    register(_named_in_command() or WORKFLOWS)
