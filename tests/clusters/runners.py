"""Any workflow on a cluster's runner: `space.run("WordCount", source=..., **on_spark)`."""

import json
import sysconfig
import venv
from contextlib import ExitStack

import pytest


@pytest.fixture(scope="session")
def bare_python(tmp_path_factory):
    return _new_python(tmp_path_factory.mktemp("bare-python"))


@pytest.fixture(scope="session")
def worker_python(tmp_path_factory):
    """It has our dependencies, but not the editable install of our code."""
    folder = tmp_path_factory.mktemp("worker-python")
    python = _new_python(folder)
    [packages] = folder.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return python


def _new_python(folder):
    venv.create(folder, symlinks=True)
    return str(folder / "bin/python")


@pytest.fixture
def mrjob_conf(tmp_path, monkeypatch, worker_python):
    """Writes the mrjob.conf of this test. Workers get our code only if it is shipped."""
    monkeypatch.setenv("MRJOB_CONF", str(path := tmp_path / "mrjob.conf"))
    path.write_text("runners: {}")

    def write(runner, **options):
        quick = {"bootstrap_python": False, "check_cluster_every": 0.1} if runner == "emr" else {}
        options = {"python_bin": worker_python} | quick | options
        path.write_text(json.dumps({"runners": {runner: options}}))

    return write


@pytest.fixture(scope="session")
def closed_last():
    with ExitStack() as closing:
        yield closing


@pytest.fixture
def on_spark(pyspark, mrjob_conf, monkeypatch, closed_last):
    """Options for Spark on two local cores. Tests share an application, to spare its start."""
    from tasks.runners.spark import SparkRunner

    close = SparkRunner.close
    monkeypatch.setattr(SparkRunner, "close", lambda runner: closed_last.callback(close, runner))
    mrjob_conf("spark", spark_master="local[2]")
    return {"runner": "spark"}


@pytest.fixture
def on_emr(emr, s3_folder, mrjob_conf):
    """Options for the EMR harness. OUT may be on disk, since intermediate outputs go to S3."""
    mrjob_conf("emr")
    return {"runner": "emr", "scratch": (s3_folder / "scratch").url, "tasks": 2}
