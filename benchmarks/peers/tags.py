"""The seven tag lists with a library's top-k sparse product, file to file.

The input has a header, and numbers for ids. Items that a user has tagged are left in their lists,
which spares the peers some work.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv
from scipy import sparse

CORES, TOP = os.cpu_count() or 1, 25
MEASURES = {
    "tf_u": ("tf", "has"),
    "tf_i": ("has", "tf"),
    "bm25_u": ("bm25", "has"),
    "bm25_i": ("has", "bm25"),
    **{name: (name, name) for name in ("cos_tf", "cos_tfidf", "cos_bm25")},
}


def similaripy(users, items):
    import similaripy

    return similaripy.dot_product(users, items.T.tocsr(), k=TOP, verbose=False, num_threads=CORES)


def sparse_dot_topn(users, items):
    from sparse_dot_topn import sp_matmul_topn

    return sp_matmul_topn(users, items.T.tocsr(), TOP, sort=True, n_threads=CORES)


def profiles(owner, tag):
    tf = sparse.csr_matrix((np.ones(owner.size, np.float32), (owner, tag)))
    row = np.repeat(np.arange(tf.shape[0]), np.diff(tf.indptr))
    idf = np.log(tf.shape[0] / np.bincount(tf.indices))[tf.indices]
    size = np.bincount(owner)
    bm25 = idf * tf.data * 3 / (tf.data + 2 * (0.25 + 0.75 * size[row] / size.mean()))

    def unit(weights):
        return weights / np.maximum(np.sqrt(np.bincount(row, weights**2)), 1e-30)[row]

    weights = {"has": np.ones(tf.nnz), "tf": tf.data / tf.data.max(), "bm25": bm25}
    weights |= {"cos_tf": unit(tf.data), "cos_tfidf": unit(tf.data * idf), "cos_bm25": unit(bm25)}
    return {
        name: sparse.csr_matrix((w.astype(np.float32), tf.indices, tf.indptr), tf.shape)
        for name, w in weights.items()
    }


def main(library, source, out):
    product = {"similaripy": similaripy, "sparse_dot_topn": sparse_dot_topn}[library]
    table = csv.read_csv(source, parse_options=csv.ParseOptions(delimiter="\t"))
    user, item, tag = (table[c].combine_chunks().dictionary_encode() for c in range(3))
    users, items = (profiles(c.indices.to_numpy(), tag.indices.to_numpy()) for c in (user, item))
    options = csv.WriteOptions(include_header=False, delimiter="\t")
    for name, (left, right) in MEASURES.items():
        top = product(users[left], items[right]).tocoo()
        columns = [user.dictionary.take(top.row), item.dictionary.take(top.col), top.data]
        lists = pa.table(columns, ["user", "item", "score"])
        csv.write_csv(lists, Path(out, f"{name}.tsv"), options)


if __name__ == "__main__":
    main(*sys.argv[1:])
