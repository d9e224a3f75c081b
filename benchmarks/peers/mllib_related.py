"""Related items by Spark MLlib: exact `columnSimilarities` (cosine), then each item's top 25.

    spark-submit --master 'local[*]' --driver-memory 16g mllib_related.py PLAYS OUT

No row passes through Python: PySpark's own matrix wrappers would copy each one in and out, so this
calls the JVM functions behind them with DataFrames.
"""

import sys

from pyspark.mllib.common import JavaModelWrapper, callMLlibFunc
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as f

TOP = 25
# With few partitions, merging the sums takes time that is quadratic in a partition's pairs.
PARTITIONS = 512


def main(source: str, out: str) -> None:
    spark = (
        SparkSession.builder.config("spark.ui.enabled", "false")
        .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("WARN")
    # The generated ids are small integers, so MLlib is spared the numbering that we do.
    plays = spark.read.csv(source, sep=" ", schema="user long, item long, plays double")
    entries = plays.select("user", "item", f.log1p("plays")).repartition(PARTITIONS)
    matrix = JavaModelWrapper(callMLlibFunc("createCoordinateMatrix", entries, 0, 0))
    similarities = JavaModelWrapper(matrix.call("toRowMatrix")).call("columnSimilarities")
    upper = callMLlibFunc("getMatrixEntries", similarities)
    both = upper.select(f.inline(f.array(_pair("i", "j"), _pair("j", "i"))), "value")
    rank = f.row_number().over(Window.partitionBy("item").orderBy(f.desc("value"), "other"))
    both.withColumn("rank", rank).where(f.col("rank") <= TOP).write.csv(out, sep="\t")


def _pair(item: str, other: str) -> object:
    return f.struct(f.col(item).alias("item"), f.col(other).alias("other"))


if __name__ == "__main__":
    main(*sys.argv[1:])
