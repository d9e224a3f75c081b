"""KMeans in scikit-learn: `python -m benchmarks.peers.kmeans POINTS OUT K ITERATIONS`."""

import sys

import numpy as np
import pyarrow as pa
from pyarrow import csv
from sklearn.cluster import KMeans


def main(source: str, out: str, k: str, iterations: str) -> None:
    table = csv.read_csv(source, csv.ReadOptions(autogenerate_column_names=True))
    points = np.asarray(table.combine_chunks().to_batches()[0].to_tensor())
    model = KMeans(int(k), max_iter=int(iterations), tol=0, random_state=1, copy_x=False)
    labelled = table.add_column(0, "cluster", pa.array(model.fit_predict(points)))
    options = csv.WriteOptions(include_header=False, delimiter="\t")
    csv.write_csv(labelled, f"{out}/points.tsv", options)
    np.savetxt(f"{out}/centres.tsv", model.cluster_centers_, delimiter="\t")
    print(f"{model.n_iter_} iterations, inertia {model.inertia_:,.0f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
