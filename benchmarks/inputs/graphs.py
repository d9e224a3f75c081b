"""Made-up graphs as SNAP edge lists: close circles, and a few very well known nodes."""

from pathlib import Path

import numpy as np

from mr.tables.tsv import integer_cells, tsv_lines

_EDGES_PER_NODE = 10
_CIRCLE = 100
_EDGES_AT_ONCE = 2_000_000


def write_edges(path: Path, seed: int, edges: int) -> None:
    """Seven in ten edges stay within a circle. The others go to a node by a power law."""
    rng = np.random.default_rng(seed)
    nodes = edges // _EDGES_PER_NODE
    ids = rng.permutation(nodes)
    with path.open("wb") as file:
        for first in range(0, edges, _EDGES_AT_ONCE):
            sources = np.arange(first, min(first + _EDGES_AT_ONCE, edges)) // _EDGES_PER_NODE
            near = sources // _CIRCLE * _CIRCLE + rng.integers(_CIRCLE, size=len(sources))
            famous = (nodes ** rng.random(len(sources))).astype(int) * 7919
            targets = np.where(rng.random(len(sources)) < 0.7, near, famous)
            file.write(tsv_lines([integer_cells(ids[end % nodes]) for end in (sources, targets)]))
