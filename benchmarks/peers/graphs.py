"""The graph jobs with SciPy and igraph: python -m benchmarks.peers.graphs JOB SOURCE RESULT

Ids are read as integers, and Arrow reads and writes the text.
"""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv


def read_edges(source: str) -> list[np.ndarray]:
    table = csv.read_csv(
        source, csv.ReadOptions(column_names=["a", "b"]), csv.ParseOptions(delimiter="\t")
    )
    return [column.to_numpy() for column in table.columns]


def write_lists(
    result: str, keys: list[np.ndarray], offsets: np.ndarray, members: np.ndarray
) -> None:
    cells = pc.binary_join(pa.ListArray.from_arrays(offsets, pa.array(members).cast("string")), " ")
    table = pa.table([*keys, cells], names=[str(at) for at in range(len(keys) + 1)])
    csv.write_csv(
        table, result, csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    )


def incoming_links(source: str, result: str) -> None:
    from scipy.sparse import csr_array

    sources, targets = read_edges(source)
    links = csr_array((np.ones(len(sources), bool), (targets, sources)))
    linked = np.flatnonzero(np.diff(links.indptr))
    write_lists(result, [linked], np.append(links.indptr[linked], links.nnz), links.indices)


def mutual_friends(source: str, result: str) -> None:
    import igraph

    graph = igraph.Graph.Read_Edgelist(source, directed=False).simplify()
    a, b, c = np.sort(np.array(graph.list_triangles()), axis=1).T
    pairs = np.concatenate([a << 32 | b, a << 32 | c, b << 32 | c])
    thirds = np.concatenate([c, b, a])
    order = np.lexsort((thirds, pairs))
    pairs = pairs[order]
    firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
    keys = [pairs[firsts] >> 32, pairs[firsts] & 0xFFFFFFFF]
    write_lists(result, keys, np.append(firsts, len(pairs)), thirds[order])


if __name__ == "__main__":
    {"IncomingLinks": incoming_links, "MutualFriends": mutual_friends}[sys.argv[1]](*sys.argv[2:])
