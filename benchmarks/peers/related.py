"""Related items with a peer library, file to file, as its user would write it.

    python -m benchmarks.peers.related PEER PLAYS OUT [--top 25]

PLAYS is `user item plays`, space-separated. The first three peers have no co-rater Pearson
and compute cosine, which is less work; duckdb and surprise compute Pearson. Each uses every
core it can and a fast reader. The seconds spent in the similarity call go to stderr.
"""

import argparse
import os
import sys
import time

import numpy as np
import pyarrow as pa
from pyarrow import csv

CORES = os.cpu_count() or 1


def implicit(by_user, top):
    from implicit.nearest_neighbours import CosineRecommender

    model = CosineRecommender(K=top + 1, num_threads=CORES)
    model.fit(by_user.astype(np.float64), show_progress=False)
    return model.similarity


def similaripy(by_user, top):
    import similaripy

    return similaripy.cosine(by_user.T.tocsr(), k=top + 1, verbose=False, num_threads=CORES)


def sparse_dot_topn(by_user, top):
    from sparse_dot_topn import sp_matmul_topn

    norms = np.sqrt(np.bincount(by_user.indices, by_user.data**2)).astype(np.float32)
    by_user.data /= norms[by_user.indices]
    return sp_matmul_topn(by_user.T.tocsr(), by_user, top + 1, sort=True, n_threads=CORES)


def surprise(by_user, top):
    from scipy import sparse
    from surprise.similarities import pearson

    rows = {
        u: list(zip(r.indices.tolist(), r.data.tolist(), strict=True))
        for u, r in enumerate(by_user)
    }
    dense = pearson(by_user.shape[1], rows, 20)
    best = np.argpartition(-dense, top + 1, axis=1)[:, : top + 1]
    scores = np.take_along_axis(dense, best, axis=1)
    return sparse.csr_matrix((scores.ravel(), best.ravel(), np.arange(0, best.size + 1, top + 1)))


def duckdb(plays, out, top):
    import duckdb

    duckdb.execute(
        """create table r as select column0 u, column1 i, (floor(ln(column2)) + 1)::double v
           from read_csv(?, delim=' ', header=false)""",
        [plays],
    )
    duckdb.sql(
        f"""with p as materialized (
              select a.i x, b.i y, corr(a.v, b.v) r, count(*) n from r a join r b
              on a.u = b.u and a.i < b.i group by all having n >= 20)
            select * from (from p union all select y, x, r, n from p) where r > 0 and r <= 1
            qualify row_number() over (partition by x order by r desc) <= {top}"""
    ).write_csv(out, sep="\t", header=False)


def with_matrix(peer, plays, out, top, scale, min_users):
    from scipy import sparse

    table = csv.read_csv(
        plays, csv.ReadOptions(column_names=["u", "i", "v"]), csv.ParseOptions(delimiter=" ")
    )
    users, items = (table[c].combine_chunks().dictionary_encode() for c in "ui")
    values = table["v"].to_numpy()
    values = (np.floor(np.log(values)) + 1 if scale == "log" else values).astype(np.float32)
    by_user = sparse.csr_matrix((values, (users.indices.to_numpy(), items.indices.to_numpy())))
    ids = items.dictionary
    if min_users > 1:
        common = np.flatnonzero(np.bincount(by_user.indices) >= min_users)
        by_user, ids = by_user[:, common], ids.take(common)
    start = time.perf_counter()
    related = peer(by_user, top).tocoo()
    print(f"similarity call: {time.perf_counter() - start:.2f} s", file=sys.stderr)
    result = pa.table(
        {"x": ids.take(related.row), "y": ids.take(related.col), "score": related.data}
    )
    csv.write_csv(result, out, csv.WriteOptions(include_header=False, delimiter="\t"))


if __name__ == "__main__":
    matrix_peers = {f.__name__: f for f in (implicit, similaripy, sparse_dot_topn, surprise)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer", choices=[*matrix_peers, "duckdb"])
    parser.add_argument("plays")
    parser.add_argument("out")
    parser.add_argument("--top", type=int, default=25)
    parser.add_argument("--scale", choices=["log", "none"], default="log")
    parser.add_argument("--min-users", type=int, default=1, help="leave out rarer items")
    args = parser.parse_args()
    if args.peer == "duckdb":
        duckdb(args.plays, args.out, args.top)
    else:
        with_matrix(
            matrix_peers[args.peer], args.plays, args.out, args.top, args.scale, args.min_users
        )
