"""One job as a Spark application: `spark_application.py FOLDER` turns request.json into reply.json.

mrjob's own harness passes a job's records through Hadoop's file systems, which would need a folder
that all executors share, and for S3 a connector that pip's Spark lacks. Our records only name the
data, so they go through Spark's driver instead.
"""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

from pyspark import SparkContext

from mr.cluster.task import run_task

REDUCERS_PER_CORE = 4


def main(folder: Path) -> None:
    request = json.loads((folder / "request.json").read_text())
    task = partial(run_task, request["job"], request["attempt"])
    splits = [line.encode() for line in request["splits"]]
    with SparkContext(appName=request["name"]) as spark:
        if spark.uiWebUrl:
            print(f"The url to track the job: {spark.uiWebUrl}", flush=True)
        lines = spark.parallelize(splits, len(splits)).mapPartitions(partial(task, "mapper"))
        if request["reduces"]:
            grouped = _by_key(lines, REDUCERS_PER_CORE * request["tasks"])
            lines = grouped.mapPartitions(partial(task, "reducer"))
        reply = {
            "lines": [line.decode() for line in lines.collect()],
            "cores": spark.defaultParallelism,
            "elastic": spark.getConf().get("spark.dynamicAllocation.enabled") == "true",
        }
    (folder / "reply.json").write_text(json.dumps(reply))


def _by_key(lines: Any, most_reducers: int) -> Any:
    """Keys are few and each is much work, so they are dealt out: a hash would leave cores idle."""
    pairs = lines.map(lambda line: (line.partition(b"\t")[0], line)).cache()
    places = {key: place for place, key in enumerate(sorted(pairs.countByKey()))}
    dealt = pairs.partitionBy(max(min(len(places), most_reducers), 1), places.__getitem__)
    return dealt.mapPartitions(lambda share: (line for _, line in sorted(share)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
