"""Real HDFS and YARN daemons, started as a user would start them."""

import re
import runpy
import secrets
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pytest

from mr.store import locate
from tests.clusters.needs import needs

TRIAL_CLUSTER = Path(__file__).parents[2] / "deploy/hadoop/trial_cluster.py"


@dataclass
class Hadoop:
    home: Path
    environment: dict

    @property
    def web_address(self):
        settings = ElementTree.parse(self.home / "etc/hadoop/hdfs-site.xml")
        return settings.findtext("property[name='dfs.namenode.http-address']/value")

    def listening_addresses(self):
        """Of the daemons, the application masters and the tasks."""
        import psutil

        processes = set(runpy.run_path(TRIAL_CLUSTER)["_processes"](self.home))
        sockets = psutil.net_connections("tcp")
        return {s.laddr.ip for s in sockets if s.status == "LISTEN" and s.pid in processes}


def needs_trial_cluster():
    needs(missing=runpy.run_path(TRIAL_CLUSTER)["missing_tools"]())


@pytest.fixture(scope="session")
def hadoop_cluster(tmp_path_factory):
    needs_trial_cluster()
    home = tmp_path_factory.mktemp("hadoop")
    try:
        exports = subprocess.check_output([sys.executable, TRIAL_CLUSTER, "start", home], text=True)
        found = re.findall(r"export (HADOOP\w+)=(.*)", exports)
        yield Hadoop(home, {name: shlex.split(value)[0] for name, value in found})
    finally:
        subprocess.run([sys.executable, TRIAL_CLUSTER, "stop", home], check=True)


@pytest.fixture
def hadoop(hadoop_cluster, monkeypatch):
    """The cluster, which this process and its children now find by their environment."""
    for name, value in hadoop_cluster.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("HADOOP_USER_NAME", raising=False)
    return hadoop_cluster


@pytest.fixture
def hdfs_folder(hadoop):
    return locate(f"hdfs:///tests/{secrets.token_hex(4)}")
