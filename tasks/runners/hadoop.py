"""Jobs on a Hadoop cluster, through its `hadoop` command and Streaming."""

import json
import re
import shutil
import subprocess
from contextlib import suppress
from functools import cached_property
from http.client import HTTPException
from typing import Any
from urllib.request import ProxyHandler, build_opener

from mrjob.fs.hadoop import HadoopFilesystem
from mrjob.hadoop import HadoopJobRunner

from mr.errors import RunError, UsageError
from mr.store import StorePath, hadoop_config, locate, webhdfs
from tasks.runners.cluster import ASSUMED_SLOTS
from tasks.runners.streaming import StreamingRunner, uri, use_our_stores

_SUBMITTED = re.compile(r"Submitting tokens for job: (job_\w+)")
_ENDED = re.compile(r"Job job_\w+ (?:completed|failed)")
_WEB_ADDRESS = "yarn.resourcemanager.webapp.address"


class HadoopRunner(StreamingRunner):
    engine = "Hadoop"
    mrjob_runner = HadoopJobRunner

    @cached_property
    def _command(self) -> HadoopFilesystem:
        return HadoopFilesystem(self.conf["hadoop_bin"])

    def check_setup(self) -> None:
        if not shutil.which(self._command.get_hadoop_bin()[0]):
            raise UsageError(
                "--runner hadoop needs the hadoop command. Put it on PATH, or set HADOOP_HOME, or "
                "hadoop_bin in mrjob.conf."
            )

    def slots(self) -> int:
        for address in _resource_managers():
            url = f"http://{address}/ws/v1/cluster/metrics"
            with (
                suppress(OSError, HTTPException, LookupError, ValueError),
                build_opener(ProxyHandler({})).open(url, timeout=10) as reply,
            ):
                size = json.load(reply)["clusterMetrics"]
                containers = size["totalMB"] // self.container_megabytes()
                return int(max(min(size["totalVirtualCores"], containers), 1))
        return ASSUMED_SLOTS

    def exchange_root(self) -> StorePath:
        folder = self.conf["hadoop_tmp_dir"]
        if "://" in folder:
            return locate(folder)
        home = "" if folder.startswith("/") else f"/user/{webhdfs.user_name()}/"
        return locate(f"hdfs://{home}{folder}")

    def start(self, options: dict[str, Any], exchange: StorePath) -> None:
        runner = HadoopJobRunner(**options | {"hadoop_tmp_dir": uri(exchange)})
        runner.fs.hadoop = self._command  # which asks for Hadoop's version only once
        use_our_stores(runner)
        if not runner.get_hadoop_streaming_jar():
            raise UsageError(
                "Hadoop's streaming jar was not found. Set HADOOP_HOME, or hadoop_streaming_jar in "
                "mrjob.conf."
            )
        try:
            runner.run()
        except subprocess.CalledProcessError as error:
            raise RunError(f"`{' '.join(error.cmd)}` fails on this machine.") from None

    def heard(self, message: str) -> None:
        if job := _SUBMITTED.search(message):
            self.submitted(job[1])
        elif _ENDED.search(message):
            self.ended()

    def cancel(self, job_id: str) -> None:
        command = [*self._command.get_hadoop_bin(), "job", "-kill", job_id]
        try:
            subprocess.run(
                command, capture_output=True, check=True, timeout=60, start_new_session=True
            )
        except subprocess.SubprocessError:
            raise RunError(f"`{' '.join(command)}` failed.") from None


def _resource_managers() -> list[str]:
    settings = hadoop_config.settings()
    named = [value for name, value in settings.items() if name.startswith(_WEB_ADDRESS)]
    hosts = [v for name, v in settings.items() if name.startswith("yarn.resourcemanager.hostname")]
    return named or [f"{host}:8088" for host in hosts]
