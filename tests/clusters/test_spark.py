import signal

import pytest

from mr.cluster.task import PACKAGES
from mr.store import locate
from tests.clusters.support import RELATED_STEPS, documented, own, wait_for

pytestmark = pytest.mark.cluster


def test_the_documented_run_on_one_machine(pyspark, terminal, lastfm):
    outcome = terminal.run(documented("spark.md", "On one machine"))
    assert outcome.ran == RELATED_STEPS
    assert (terminal.folder / "out/related_artists.tsv").read_bytes() == lastfm


def test_the_documented_run_on_a_cluster_survives_a_killed_worker(
    spark, my_bucket, terminal, lastfm, worker_python
):
    commands = documented("spark.md", "On a cluster").replace("spark://master:7077", spark.master)
    driver = terminal.start(commands.replace("/opt/alsoliked/bin/python", worker_python))
    steps = my_bucket / "recommendations/_alsoliked/RelatedArtists/steps"
    wait_for(lambda: any("PairSimilarities" in entry.path.url for entry in steps.walk()), driver)
    spark.kill(wait_for(spark.worker_in_a_task, driver))
    outcome = terminal.finish(driver)
    assert (outcome.status, outcome.ran) == (0, RELATED_STEPS), outcome.stderr
    assert spark.status()["aliveworkers"] == 1
    assert [app["name"] for app in spark.status()["completedapps"]] == ["RelatedArtists"]
    assert (my_bucket / "recommendations/related_artists.tsv").read_bytes() == lastfm


def test_a_users_job_is_shipped_and_retried_on_workers_that_know_no_hdfs(
    spark, hdfs_folder, terminal, mrjob_conf
):
    jobconf = {"spark.cores.max": 3}
    mrjob_conf("spark", spark_master=spark.master, jobconf=jobconf)
    terminal.run(own("spark", hdfs_folder, acts="stumble"))
    assert (hdfs_folder / "own.tsv").read_bytes() == b"total 15, tasks 3, shipped True"


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_the_application_ends_with_the_driver(spark, terminal, mrjob_conf, sent, status):
    mrjob_conf("spark", spark_master=spark.master, jobconf={"spark.cores.max": 1})
    driver = terminal.start(["nohup", *own("spark", "out", acts="hang")])
    wait_for((terminal.folder / "out/_alsoliked/Own/steps/hanging").exists, driver)
    driver.send_signal(sent)
    assert terminal.finish(driver).status == status
    spark.wait_until(lambda: not spark.status()["activeapps"])


def test_a_tasks_own_error_reaches_the_user(pyspark, terminal):
    outcome = terminal.attempt(own("spark", "out", acts="refuse"))
    assert outcome.status == 2
    assert outcome.error == f"{terminal.folder}/numbers.txt is not to my taste.\n"


def test_a_worker_says_what_it_lacks(spark, terminal, mrjob_conf, bare_python):
    mrjob_conf("spark", spark_master=spark.master, python_bin=bare_python)
    error = terminal.attempt(own("spark", "out", tasks=1)).error
    assert f"lacks {', '.join(PACKAGES)} in" in error
    assert bare_python in error


def test_sparks_own_failure_is_one_line_and_a_log(pyspark, terminal, mrjob_conf):
    mrjob_conf("spark", spark_master="nonsense")
    error = terminal.attempt(own("spark", "out")).error
    assert error.startswith("Spark failed: ")
    assert "Master must either be yarn or start with spark" in error
    assert error.count("\n") == 1
    assert b"SparkSubmit" in locate(error.split()[-1]).read_bytes()
