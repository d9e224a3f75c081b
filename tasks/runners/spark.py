"""Jobs in a Spark application, on this machine's cores or on any Spark cluster."""

from __future__ import annotations

import os
import re
import shutil
import sys
from typing import TYPE_CHECKING, Any

from mrjob.spark.runner import SparkMRJobRunner

from mr.errors import UsageError
from mr.extras import require
from mr.store import StorePath
from tasks import machine
from tasks.runners.base import RunnerOptions
from tasks.runners.cluster import ASSUMED_SLOTS, ClusterRunner, only_step
from tasks.runners.spark_session import SparkSession
from tasks.state import load_table, save_table

if TYPE_CHECKING:
    from mr.job import BlockJob

_ON_THIS_MACHINE = {
    # The JVM only passes names around, so a quick start matters more than its peak speed.
    "spark.driver.defaultJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    # Nothing needs to listen to the network.
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
}


class SparkRunner(ClusterRunner):
    engine = "Spark"
    mrjob_runner = SparkMRJobRunner

    def __init__(self, options: RunnerOptions) -> None:
        super().__init__(options)
        self._master: str = self.conf["spark_master"] or "local[*]"
        self._local = re.fullmatch(r"local(?:\[(\d+|\*)(?:, *\d+)?\])?", self._master)
        self._sizes = options.places.state / "spark-cores.json"

    def check_setup(self) -> None:
        home = os.environ.get("SPARK_HOME")
        if not (self.conf["spark_submit_bin"] or home or shutil.which("spark-submit")):
            require("pyspark", extra="spark", purpose="--runner spark")
        if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
            raise UsageError("--runner spark needs Java. Install Java 17, or set JAVA_HOME.")
        if self.conf["spark_deploy_mode"] == "cluster":
            raise UsageError("mrjob.conf: spark_deploy_mode must be client.")

    def can_reach(self, source: StorePath) -> bool:
        return bool(self._local) or super().can_reach(source)

    def task_bytes(self) -> int:
        if self._local:
            budget = self.options.memory or machine.default_memory()
            return budget // (self.slots() * self.options.workers)
        return super().task_bytes()

    def slots(self) -> int:
        if self._local:
            return machine.cores() if self._local[1] == "*" else int(self._local[1] or 1)
        executors = self._number("dynamicAllocation.maxExecutors", "executor.instances")
        stated = self._number("cores.max") or executors * (self._number("executor.cores") or 1)
        return stated or load_table(self._sizes).get(self._master, ASSUMED_SLOTS)

    def submit(self, job: BlockJob, lines: list[str], options: dict[str, Any]) -> list[bytes]:
        request = {
            "name": options["label"],
            "job": job.options.job,
            "attempt": job.attempt.url,
            "splits": lines,
            "reduces": "reducer" in only_step(job),
            "tasks": job.resources.tasks,
        }
        usual = sys.executable if self._local else os.environ.get("PYSPARK_PYTHON", "python3")
        ours = {
            "label": "alsoliked",
            "local_tmp_dir": None,
            "python_bin": [sys.executable],
            "task_python_bin": options["task_python_bin"] or options["python_bin"] or [usual],
            "jobconf": self._defaults() | options["jobconf"],
        }
        session = SparkSession.serving(options | ours, self.options.places.workflow, self.folder)
        try:
            reply = session.answer(request)
        finally:
            if self.options.workers > 1:  # Luigi forked this process for one step
                SparkSession.end()
        # Spark tells a cluster's size only to a running application, so later steps go by this.
        if not self._local and not reply["elastic"]:
            save_table(self._sizes, {self._master: reply["cores"]})
        return [line.encode() for line in reply["lines"]]

    def close(self) -> None:
        SparkSession.end()
        super().close()

    def _defaults(self) -> dict[str, str]:
        if self._local:
            return _ON_THIS_MACHINE
        # YARN and Kubernetes count Python's memory as the executor's overhead.
        megabytes = (self.task_bytes() >> 20) * (self._number("executor.cores") or 1) + 384
        return {"spark.executor.memoryOverhead": f"{megabytes}m"}

    def _number(self, *settings: str) -> int:
        """The first of these that mrjob.conf sets, or 0."""
        values = (self.conf["jobconf"].get(f"spark.{name}", "") for name in settings)
        return next((int(value) for value in values if value.isdecimal()), 0)
