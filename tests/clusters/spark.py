"""A Spark standalone master with two workers, from pyspark's own jars."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.clusters.needs import needs

KEPT_VARIABLES = ("PATH", "HOME", "JAVA_HOME", "XDG_CACHE_HOME")
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"
DEFAULTS = f"""
spark.driver.extraJavaOptions {QUICK_JVM}
spark.executor.extraJavaOptions {QUICK_JVM}
spark.ui.enabled false
spark.shuffle.io.maxRetries 0
spark.locality.wait 0
"""


class SparkCluster:
    def __init__(self, folder, environment):
        self.folder = folder
        self.daemons = []
        port, self._web_port = _free_ports(2)
        self.master = f"spark://127.0.0.1:{port}"
        self._daemon_environment = {
            **environment,
            "SPARK_HOME": str(Path(find_spec("pyspark").origin).parent),
            "SPARK_LOCAL_DIRS": str(folder),
            "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_JVM} -Dspark.master.rest.enabled=false",
        }
        self._start("master.Master", "--port", port, "--webui-port", self._web_port)

    def add_workers(self, count):
        self.wait_until(lambda: self.status()["status"] == "ALIVE")
        for _ in range(count):
            work = self.folder / f"worker-{len(self.daemons)}"
            sizes = ["--cores", 1, "--memory", "4G"]
            self._start("worker.Worker", *sizes, "--webui-port", 0, "-d", work, self.master)
        self.wait_until(lambda: self.status()["aliveworkers"] == len(self.workers))

    @property
    def workers(self):
        return [daemon for daemon in self.daemons[1:] if daemon.poll() is None]

    def kill(self, daemon):
        """As if its machine had lost power: the executors and their Python workers go too."""
        mark = f"SPARK_DAEMON={self.folder}/{self.daemons.index(daemon)}".encode()
        for environment in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if mark in environment.read_bytes().split(b"\0"):
                    os.kill(int(environment.parent.name), signal.SIGKILL)
        if daemon.poll() is None:
            os.killpg(daemon.pid, signal.SIGKILL)
        daemon.wait()

    def worker_in_a_task(self):
        for application in self.status()["activeapps"]:
            for log in self.folder.glob(f"worker-*/{application['id']}/*/stderr"):
                text = log.read_text()
                if text.count("Running task") > text.count("Finished task"):
                    return self.daemons[int(log.parents[2].name.removeprefix("worker-"))]
        return None

    def status(self):
        url = f"http://127.0.0.1:{self._web_port}/json/"
        with build_opener(ProxyHandler({})).open(url, timeout=30) as reply:
            return json.load(reply)

    def _start(self, name, *arguments):
        number = len(self.daemons)
        launcher = Path(self._daemon_environment["SPARK_HOME"], "bin/spark-class")
        command = [launcher, f"org.apache.spark.deploy.{name}", "--host", "127.0.0.1"]
        with open(self.folder / f"daemon-{number}.log", "wb") as log:
            daemon = subprocess.Popen(
                [*command, *map(str, arguments)],
                stdout=log,
                stderr=log,
                env={**self._daemon_environment, "SPARK_DAEMON": f"{self.folder}/{number}"},
                cwd=self.folder,
                start_new_session=True,
            )
        self.daemons.append(daemon)

    def wait_until(self, ready):
        for _ in range(900):
            with suppress(OSError, ValueError):
                if ready():
                    return
            time.sleep(0.2)
        pytest.fail(f"Spark never got there; see {self.folder}")


def _free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [server.getsockname()[1] for server in sockets]
    for server in sockets:
        server.close()
    return ports


@pytest.fixture(scope="session")
def spark_settings(tmp_path_factory):
    """The variables that keep Spark on loopback and its JVMs quick to start."""
    needs(modules=["pyspark"], missing=[] if shutil.which("java") else ["java"])
    folder = tmp_path_factory.mktemp("spark-conf")
    (folder / "spark-defaults.conf").write_text(DEFAULTS)
    return {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_CONF_DIR": str(folder)}


@pytest.fixture
def pyspark(spark_settings, monkeypatch):
    """pyspark's own spark-submit, with no cluster."""
    monkeypatch.delenv("SPARK_HOME", raising=False)
    for name, value in spark_settings.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def spark_cluster(tmp_path_factory, spark_settings, moto_server):
    """Its workers can reach S3 on moto, but have no Hadoop configuration."""
    kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    environment = kept | spark_settings | moto_server.environment
    cluster = SparkCluster(tmp_path_factory.mktemp("spark"), environment)
    try:
        yield cluster
    finally:
        for daemon in reversed(cluster.daemons):
            cluster.kill(daemon)


@pytest.fixture
def spark(spark_cluster, pyspark):
    """The cluster, with two live workers."""
    spark_cluster.add_workers(2 - len(spark_cluster.workers))
    return spark_cluster
