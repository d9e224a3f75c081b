"""Related items by Spark MLlib: exact `columnSimilarities` (cosine), then each item's top 25.

    python -m benchmarks.peers.mllib_related PLAYS OUT [SECONDS]

After SECONDS it gives up, and leaves no OUT/_SUCCESS. No row passes through Python: PySpark's own
matrix wrappers would copy each one in and out, so this calls the JVM functions behind them.
"""

import os
import sys
import threading
import time

from pyspark.mllib.common import JavaModelWrapper, callMLlibFunc
from pyspark.sql import Column, SparkSession, Window
from pyspark.sql import functions as f

TOP = 25
PARTITION_BYTES = 1 << 17  # of text. That is about a million pairs, whose sums fit in memory
MOST_PARTITIONS = 512
SETTINGS = {
    "spark.master": "local[*]",
    "spark.driver.memory": "12g",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    "spark.ui.enabled": "false",
}


def main(source: str, out: str, seconds: str = "") -> None:
    started = time.monotonic()
    spark = SparkSession.builder.config(map=SETTINGS).getOrCreate()
    if seconds:  # the JVM ends with this process
        deadline = threading.Timer(started + float(seconds) - time.monotonic(), os._exit, [0])
        deadline.daemon = True
        deadline.start()
    plays = spark.read.csv(source, sep=" ", schema="user long, item long, plays double")
    # Each task makes arrays as long as the highest column number, so items are numbered densely.
    number = f.row_number().over(Window.orderBy("item")) - 1
    columns = plays.select("item").distinct().withColumn("column", number.cast("long")).cache()
    entries = plays.join(f.broadcast(columns), "item").select("user", "column", f.log1p("plays"))
    wanted = max(os.path.getsize(source) // PARTITION_BYTES, spark.sparkContext.defaultParallelism)
    entries = entries.repartition(min(wanted, MOST_PARTITIONS))
    matrix = JavaModelWrapper(callMLlibFunc("createCoordinateMatrix", entries, 0, 0))
    similarities = JavaModelWrapper(matrix.call("toRowMatrix")).call("columnSimilarities")
    upper = callMLlibFunc("getMatrixEntries", similarities)
    both = upper.select(f.inline(f.array(_pair("i", "j"), _pair("j", "i"))), "value")
    rank = f.row_number().over(Window.partitionBy("item").orderBy(f.desc("value"), "other"))
    best = both.withColumn("rank", rank).where(f.col("rank") <= TOP)
    for side in ("item", "other"):
        ids = columns.select(f.col("column").alias(side), f.col("item").alias(f"{side}_id"))
        best = best.join(f.broadcast(ids), side)
    best.select("item_id", "other_id", "value").write.csv(out, sep="\t")


def _pair(item: str, other: str) -> Column:
    return f.struct(f.col(item).alias("item"), f.col(other).alias("other"))


if __name__ == "__main__":
    main(*sys.argv[1:])
