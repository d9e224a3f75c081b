import json
import os
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest
import yaml

from mr.store import hadoop_config, locate
from tests.clusters.hadoop import TRIAL_CLUSTER, needs_trial_cluster
from tests.clusters.support import RELATED_STEPS, documented, own, wait_for

pytestmark = pytest.mark.cluster
ONE_ATTEMPT = {"mapreduce.map.maxattempts": 1}


def applications():
    address = hadoop_config.settings()["yarn.resourcemanager.webapp.address"]
    with build_opener(ProxyHandler({})).open(f"http://{address}/ws/v1/cluster/apps") as reply:
        return sorted(json.load(reply)["apps"]["app"], key=lambda application: application["id"])


def test_the_documented_trial(terminal, lastfm):
    needs_trial_cluster()
    try:
        outcome = terminal.run(documented("hadoop.md", "Try it"))
    finally:
        subprocess.run([sys.executable, TRIAL_CLUSTER, "stop", terminal.folder / "trial-hadoop"])
    assert outcome.ran == RELATED_STEPS
    assert (terminal.folder / "related_artists.tsv").read_bytes() == lastfm


def test_a_users_job_is_shipped_and_retried_and_fills_the_cluster(
    hadoop, aws, s3_folder, terminal, mrjob_conf, worker_python
):
    options = yaml.safe_load(documented("hadoop.md", "On a cluster", "yaml"))["runners"]["hadoop"]
    mrjob_conf("hadoop", **options | {"python_bin": worker_python}, cmdenv=aws.environment)
    out = s3_folder / "Björk's results"
    terminal.run(own("hadoop", out, acts="stumble"))
    slots = min(os.cpu_count(), 4)  # the trial cluster has memory for four containers
    assert (out / "own.tsv").read_bytes().decode() == f"total 15, tasks {slots}, shipped True"
    assert list(locate("hdfs:///user").walk()) == []


def test_a_tasks_own_error_reaches_the_user(hdfs_folder, terminal, mrjob_conf):
    mrjob_conf("hadoop", jobconf=ONE_ATTEMPT)
    outcome = terminal.attempt(own("hadoop", hdfs_folder, acts="refuse", tasks=1))
    assert outcome.status == 2
    assert outcome.error == f"{terminal.folder}/numbers.txt is not to my taste.\n"


def test_a_worker_says_that_it_cannot_see_a_local_out(hadoop, terminal, mrjob_conf):
    mrjob_conf("hadoop")
    only_the_drivers = "/proc/self/cwd/out"
    error = terminal.attempt(own("hadoop", only_the_drivers, tasks=1)).error
    assert f"cannot see {only_the_drivers}/" in error
    assert "--scratch" in error


def test_a_missing_python_is_named(hdfs_folder, terminal, mrjob_conf):
    mrjob_conf("hadoop", python_bin="python0", jobconf={"mapreduce.map.maxattempts": 2})
    error = terminal.attempt(own("hadoop", hdfs_folder, tasks=1)).error
    assert error.startswith("A worker could not start Python. Set python_bin")


def test_sigterm_kills_the_job_and_the_cluster_is_on_loopback_meanwhile(
    hadoop, hdfs_folder, terminal, mrjob_conf
):
    mrjob_conf("hadoop")
    driver = terminal.start(own("hadoop", hdfs_folder, acts="hang", tasks=1))
    wait_for((hdfs_folder / "_alsoliked/Own/steps/hanging").stat, driver)
    assert hadoop.listening_addresses() == {"127.0.0.1"}
    driver.send_signal(signal.SIGTERM)
    assert terminal.finish(driver).status == 128 + signal.SIGTERM
    assert applications()[-1]["finalStatus"] == "KILLED"
