"""The text and graph workflows give the inline runner's bytes on Spark."""

import pytest

from tests.graphs.test_workflows import made_up_edges
from tests.text.oracle import made_up_queries

pytestmark = pytest.mark.cluster


@pytest.mark.parametrize(
    ("workflow", "result"),
    [
        ("WordCount", "word_count.tsv"),
        ("TopTerms", "top_terms.tsv"),  # exact here, as there are more counters than words
        ("ImportantTokens", "important_tokens.tsv"),
        ("PseudoSynonyms", "pseudo_synonyms.tsv"),
        ("IncomingLinks", "incoming_links.tsv"),
        ("MutualFriends", "mutual_friends.tsv"),
    ],
)
def test_spark_gives_the_same_result(space, on_spark, workflow, result):
    is_graph = workflow in ("IncomingLinks", "MutualFriends")
    source = space.write("input.txt", made_up_edges(1) if is_graph else made_up_queries(1, 2000))
    space.run(workflow, source=source, out="inline")
    space.run(workflow, source=source, tasks=2, **on_spark)
    assert space.tsv(result) == space.tsv(result, "inline") != []
