"""The Spark application that runs our jobs, one after another: `spark_application.py FOLDER NAME`.

For each line in the pipe FOLDER/calls, it turns request.json into reply.json. It ends when a job
fails or the pipe closes, so it cannot outlive the driver.

mrjob's own harness passes a job's records through Hadoop's file systems, which would need a folder
that all executors share, and for S3 a connector that pip's Spark lacks. Our records only name the
data, so they go through Spark's driver instead.
"""

import json
import os
import sys
import threading
from functools import partial
from pathlib import Path
from typing import Any

from pyspark import SparkContext

from mr.cluster.task import run_task

REDUCERS_PER_CORE = 4


def main(folder: Path, name: str) -> None:
    calls = threading.Semaphore(0)
    threading.Thread(target=_listen, args=(folder / "calls", calls), daemon=True).start()
    with SparkContext(appName=name) as spark:
        while calls.acquire():
            reply = _run_job(spark, json.loads((folder / "request.json").read_text()))
            (folder / "draft.json").write_text(json.dumps(reply))
            (folder / "draft.json").replace(folder / "reply.json")


def _listen(pipe: Path, calls: threading.Semaphore) -> None:
    try:
        descriptor = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)  # the driver may be gone already
        os.set_blocking(descriptor, True)
        while os.read(descriptor, 1):
            calls.release()
    finally:
        os._exit(0)  # spark-submit then stops the context, with any job in it


def _run_job(spark: SparkContext, request: dict[str, Any]) -> dict[str, Any]:
    if spark.uiWebUrl:
        print(f"The url to track the job: {spark.uiWebUrl}", flush=True)
    spark.setJobDescription(request["name"])
    task = partial(run_task, request["job"], request["attempt"])
    splits = [line.encode() for line in request["splits"]]
    lines = spark.parallelize(splits, len(splits)).mapPartitions(partial(task, "mapper"))
    if request["reduces"]:
        grouped = _by_key(lines, REDUCERS_PER_CORE * request["tasks"])
        lines = grouped.mapPartitions(partial(task, "reducer"))
    return {
        "lines": [line.decode() for line in lines.collect()],
        "cores": spark.defaultParallelism,
        "elastic": spark.getConf().get("spark.dynamicAllocation.enabled") == "true",
    }


def _by_key(lines: Any, most_reducers: int) -> Any:
    """Keys are few and each is much work, so they are dealt out: a hash would leave cores idle."""
    pairs = lines.map(lambda line: (line.partition(b"\t")[0], line)).cache()
    places = {key: place for place, key in enumerate(sorted(pairs.countByKey()))}
    dealt = pairs.partitionBy(max(min(len(places), most_reducers), 1), places.__getitem__)
    return dealt.mapPartitions(lambda share: (line for _, line in sorted(share)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
