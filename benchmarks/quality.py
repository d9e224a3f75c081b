"""NDCG@10 of --measure auto beside implicit's neighbour models, on the same five splits.

ALSOLIKED_TEST_DATA=FOLDER python -m benchmarks.quality
"""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from implicit.nearest_neighbours import BM25Recommender, CosineRecommender
from scipy import sparse

from benchmarks.harness import BIN
from benchmarks.page import write_table
from tests.related.splits import held_out, trained_on

SEEDS = range(1, 6)
DATA_SETS = {  # the file, its separator, its header's row, and our options
    "lastfm-2k": ("user_artists.dat", "\t", 0, ["--scale", "log"]),
    "movietweetings-100k": ("ratings.dat", "::", None, []),
    "ml-latest-small": ("ratings.csv", ",", 0, []),
}


def ndcg(lists: sparse.csr_matrix, train: sparse.csr_matrix, test: sparse.csr_matrix) -> float:
    discounts, figures = 1 / np.log2(np.arange(10) + 2), []
    scores = (train @ lists).tocsr()
    for user in np.flatnonzero(np.diff(test.indptr)):
        row, wanted = scores[user], test[user].indices
        unseen = ~np.isin(row.indices, train[user].indices) & (row.data > 0)
        best = row.indices[unseen][np.argsort(-row.data[unseen], kind="stable")[:10]]
        figures.append(
            np.isin(best, wanted) @ discounts[: len(best)] / discounts[: len(wanted)].sum()
        )
    return float(np.mean(figures))


def peer_figures(rows: pd.DataFrame, out: Path) -> dict[str, float]:
    """Each model at its defaults, on presence, on the values and on their logarithms."""
    users, items = (pd.factorize(rows[column])[0] for column in (0, 1))
    pairs, values = pd.MultiIndex.from_frame(rows[[0, 1]]), rows[2].astype(float).to_numpy()
    training, held = pairs.isin(trained_on(out)), pairs.isin(held_out(out))

    def matrix(data: np.ndarray, chosen: np.ndarray) -> sparse.csr_matrix:
        shape = users.max() + 1, items.max() + 1
        return sparse.csr_matrix((data[chosen], (users[chosen], items[chosen])), shape)

    ones, figures = np.ones(len(rows)), {}
    for name, data in {"presence": ones, "values": values, "logarithms": np.log1p(values)}.items():
        for model in (CosineRecommender(K=26), BM25Recommender(K=26)):  # an item lists itself
            model.fit(matrix(data, training), show_progress=False)
            label = f"{type(model).__name__.removesuffix('Recommender')} on {name}"
            figures[label] = ndcg(model.similarity, matrix(ones, training), matrix(ones, held))
    return figures


def table_row(name: str) -> str:
    file, separator, header, options = DATA_SETS[name]
    source = Path(os.environ["ALSOLIKED_TEST_DATA"], name, file)
    rows = pd.read_csv(source, sep=separator, header=header, dtype=str, engine="python")
    rows.columns = range(rows.shape[1])
    ours, peers = [], []
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as out:
            command = [BIN / "luigi", "--module", "workflow", "EvaluateRelated", *options]
            command += ["--source", source, "--out", out, "--measures", "auto,pearson"]
            subprocess.run([*command, "--seed", str(seed)], check=True, stderr=subprocess.DEVNULL)
            figures = pd.read_parquet(f"{out}/related_evaluation.parquet")
            ours.append(figures[figures["metric"] == "ndcg@10"].set_index("measure")["value"])
            peers.append(peer_figures(rows, Path(out)))
    mine, theirs = pd.DataFrame(ours).mean(), pd.DataFrame(peers).mean()
    cells = [name, *(f"{mine[measure]:.4f}" for measure in ("popular", "pearson", "auto"))]
    cells += [f"{theirs.max():.4f} ({theirs.idxmax()})", f"{mine['auto'] / theirs.max():.2f}×"]
    print(cells, flush=True)
    return f"| {' | '.join(cells)} |\n"


if __name__ == "__main__":
    head = "| Data | Most popular | `pearson` | `auto` | implicit's best | Ratio |\n"
    write_table(
        "quality", head + "|---|--:|--:|--:|---|--:|\n" + "".join(map(table_row, DATA_SETS))
    )
