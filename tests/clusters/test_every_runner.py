"""The shortest way to try a workflow on Spark and EMR, as the other workflows' tests do."""


def test_a_workflow_needs_no_code_for_a_cluster(space, on_cluster):
    source = space.write("plays.tsv", [("ann", "a", 1), ("ann", "b", 4), ("bob", "a", 2)])
    space.run("UserStats", source=source, out="inline")
    space.run("UserStats", source=source, **on_cluster)
    assert space.tsv("user_stats.tsv") == space.tsv("user_stats.tsv", "inline") != []
