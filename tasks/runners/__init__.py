"""The runners by name. Each is imported only when chosen."""

RUNNERS = {
    "inline": "tasks.runners.one_machine:InlineRunner",
    "local": "tasks.runners.one_machine:LocalRunner",
    "spark": "tasks.runners.spark:SparkRunner",
    "hadoop": "tasks.runners.hadoop:HadoopRunner",
    "emr": "tasks.runners.emr:EmrRunner",
}
