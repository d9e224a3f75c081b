"""A table of edges, with the header names that its columns usually have."""

from mr.records import Column, Schema

_SOURCES = "source from fromnode src node1 id1 user1 person1 follower user person page"
_TARGETS = "target to tonode dst dest destination node2 id2 user2 person2 followee friend link"

# A third column could be a weight or another neighbour, so only a header or an option allows it.
EDGES = Schema(
    [
        Column(role, "id", [name + ending for name in names.split() for ending in ("", "id")])
        for role, names in {"source": _SOURCES, "target": _TARGETS}.items()
    ]
)
