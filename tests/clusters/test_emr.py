import json
import os
import signal
import sys
import sysconfig
from fnmatch import fnmatchcase

import pytest

from mr.cluster.task import PACKAGES
from tests.clusters.emr_harness import NODE_KEY
from tests.clusters.support import RELATED_STEPS, documented, own, related, wait_for

pytestmark = pytest.mark.cluster


@pytest.fixture(autouse=True)
def quick_defaults(emr, mrjob_conf):
    mrjob_conf("emr")


@pytest.fixture
def existing_cluster(emr, mrjob_conf):
    import boto3

    machines = {"InstanceCount": 2, "KeepJobFlowAliveWhenNoSteps": True}
    machines |= {"MasterInstanceType": "m5.xlarge", "SlaveInstanceType": "m5.large"}
    cluster = boto3.client("emr").run_job_flow(
        Name="theirs",
        ReleaseLabel="emr-7.13.0",
        Instances=machines,
        Applications=[{"Name": "Hadoop"}],
    )
    mrjob_conf("emr", cluster_id=cluster["JobFlowId"])
    return cluster["JobFlowId"]


def allows(policy, action, resource):
    effects = {
        statement["Effect"]
        for statement in policy["Statement"]
        for patterns in [statement["Resource"]]
        for pattern in ([patterns] if isinstance(patterns, str) else patterns)
        if action in statement["Action"] and fnmatchcase(resource, pattern)
    }
    return effects == {"Allow"}


def stall_until_the_first_step(emr, terminal, command):
    emr.before_step = lambda cluster, step: True
    driver = terminal.start(command)
    wait_for(lambda: emr.requests("DescribeStep"), driver)
    return driver


def test_the_documented_run_is_one_cluster_within_the_policies(
    emr, aws, my_bucket, terminal, lastfm, tmp_path
):
    import boto3

    for _ in range(2):
        terminal.run(documented("emr.md", "Set up"))
    ec2, iam = boto3.client("ec2"), boto3.client("iam")
    subnet = ec2.describe_subnets()["Subnets"][0]["SubnetId"]
    # The bootstrap script really runs, but finds the packages already there.
    emr.environment |= {"PYTHONPATH": sysconfig.get_path("purelib"), "PIP_NO_INDEX": "1"}
    here = f"{subnet}\n    check_cluster_every: 0.1\n    python_bin: {tmp_path}/node/bin/python"
    commands = documented("emr.md", "Run").replace("subnet-0123456789abcdef0", here)
    aws.s3_calls.clear()

    assert terminal.run(commands).ran == RELATED_STEPS
    assert (my_bucket / "recommendations/related_artists.tsv").read_bytes() == lastfm
    [cluster] = emr.clusters
    assert [step.state for step in cluster.steps] == ["COMPLETED"] * len(RELATED_STEPS)
    assert cluster.state == "TERMINATED"
    assert terminal.run(commands).ran == []
    assert emr.clusters == [cluster]

    [request] = emr.requests("RunJobFlow")
    assert {"Key": "application", "Value": "alsoliked"} in request["Tags"]
    assert iam.list_attached_role_policies(RoleName=request["ServiceRole"])["AttachedPolicies"]
    profile = iam.get_instance_profile(InstanceProfileName=request["JobFlowRole"])
    role = profile["InstanceProfile"]["Roles"][0]["RoleName"]
    nodes = iam.get_role_policy(RoleName=role, PolicyName="alsoliked")["PolicyDocument"]
    [policy] = iam.list_policies(Scope="Local")["Policies"]
    version = iam.get_policy_version(PolicyArn=policy["Arn"], VersionId=policy["DefaultVersionId"])
    drivers = version["PolicyVersion"]["Document"]
    assert {key for key, _, _ in aws.s3_calls} == {NODE_KEY, "testing"}
    for key, action, path in set(aws.s3_calls):
        resource = f"arn:aws:s3:::{path.rstrip('/')}" + "/*" * (action == "DeleteObject")
        assert allows(nodes if key == NODE_KEY else drivers, f"s3:{action}", resource), resource
    for action, _ in emr.calls:
        assert allows(drivers, f"elasticmapreduce:{action}", cluster.arn), action
    for published in ("related_artists.tsv", "_alsoliked/RelatedArtists/current.json"):
        assert not allows(nodes, "s3:PutObject", f"arn:aws:s3:::my-bucket/out/{published}")


def test_a_killed_driver_leaves_an_idle_timeout_and_resumes_at_the_next_step(
    emr, s3_folder, terminal, lastfm
):
    emr.before_step = lambda cluster, step: "UserPostings" in step.name
    command = related(s3_folder, runner="emr", tasks=1)
    driver = terminal.start(command)
    wait_for(lambda: len(emr.requests("AddJobFlowSteps")) == 3, driver)
    driver.kill()
    assert terminal.finish(driver).ran == RELATED_STEPS[:2]
    [orphan] = emr.running
    assert emr.requests("RunJobFlow")[0]["AutoTerminationPolicy"] == {"IdleTimeout": 15 * 60}

    emr.before_step = lambda cluster, step: cluster is orphan
    emr.attempts = 2  # as speculative execution would have it
    assert terminal.run(command).ran == RELATED_STEPS[2:]
    assert (s3_folder / "related_artists.tsv").read_bytes() == lastfm


def test_a_failed_step_leaves_no_cluster_and_the_last_result(emr, s3_folder, terminal):
    terminal.run(own("emr", s3_folder, tasks=1))
    refused = terminal.attempt(own("emr", s3_folder, tasks=1, acts="refuse"))
    assert refused.status == 2
    assert refused.error.startswith(f"{terminal.folder}/numbers.txt is not to my taste.\n")
    crashed = terminal.attempt(own("emr", s3_folder, tasks=1, acts="crash"))
    assert crashed.status == 1
    assert "failed, with no word from a task. EMR keeps its own logs in s3://" in crashed.error
    assert (len(emr.clusters), emr.running) == (3, [])
    assert (s3_folder / "own.tsv").read_bytes() == b"total 15, tasks 1, shipped True"
    assert not [entry for entry in s3_folder.walk() if "/_emr/" in entry.path.url]


@pytest.mark.parametrize(("number", "workers"), [(signal.SIGINT, 2), (signal.SIGTERM, 1)])
def test_an_interrupted_run_ends_its_cluster(emr, s3_folder, terminal, number, workers):
    command = own("emr", s3_folder, acts="first,second", workers=workers)
    driver = stall_until_the_first_step(emr, terminal, command)
    os.killpg(driver.pid, number)
    assert terminal.finish(driver).status == 128 + number
    assert (len(emr.clusters), emr.running) == (1, [])


def test_a_signal_while_the_cluster_is_requested_does_not_lose_it(
    emr, aws, s3_folder, terminal, monkeypatch
):
    from moto.emr.models import ElasticMapReduceBackend

    def signal_and_create(backend, **request):
        driver.send_signal(signal.SIGTERM)
        return create(backend, **request)

    create = ElasticMapReduceBackend.run_job_flow
    monkeypatch.setattr(ElasticMapReduceBackend, "run_job_flow", signal_and_create)
    driver = terminal.start(own("emr", s3_folder))
    assert terminal.finish(driver).status == 128 + signal.SIGTERM
    assert (len(emr.clusters), emr.running) == (1, [])


def test_forked_workers_and_several_workflows_share_one_cluster(emr, s3_folder, terminal):
    options = {"runner": "emr", "source": "numbers.txt", "scratch": s3_folder.url, "tasks": 1}
    program = f"""
import luigi, own_workflow as own
options = {json.dumps(options)}
tasks = [own.Own(out="one", acts="a,b", **options), own.OtherOwn(out="other", **options)]
assert luigi.build(tasks, workers=3)
"""
    terminal.run([sys.executable, "-c", program])
    [cluster] = emr.clusters
    assert (len(cluster.steps), cluster.state) == (3, "TERMINATED")
    assert (terminal.folder / "other/own.tsv").read_text() == "total 15, tasks 1, shipped True"


def test_an_existing_cluster_is_filled_and_left_running(emr, existing_cluster, s3_folder, terminal):
    driver = stall_until_the_first_step(emr, terminal, own("emr", s3_folder))
    driver.send_signal(signal.SIGINT)
    terminal.finish(driver)
    emr.before_step = lambda cluster, step: False
    terminal.run(own("emr", s3_folder))
    [cluster] = emr.running
    assert cluster.id == existing_cluster
    assert [step.state for step in cluster.steps] == ["CANCELLED", "COMPLETED"]
    assert (s3_folder / "own.tsv").read_bytes() == b"total 15, tasks 2, shipped True"


def test_a_node_says_what_it_lacks(emr, mrjob_conf, s3_folder, terminal, bare_python):
    mrjob_conf("emr", python_bin=bare_python)
    error = terminal.attempt(own("emr", s3_folder, tasks=1)).error
    assert f"lacks {', '.join(PACKAGES)}, boto3" in error
    assert emr.running == []


def test_a_package_that_only_some_data_need_is_named_too(s3_folder, terminal):
    error = terminal.attempt(own("emr", s3_folder, tasks=1, acts="import")).error
    assert error.startswith("The worker ")
    assert "No module named 'a_rare_package'" in error


def test_a_failed_bootstrap_is_reported(emr, mrjob_conf, s3_folder, terminal):
    mrjob_conf("emr", python_bin="python0", bootstrap_python=True)
    error = terminal.attempt(own("emr", s3_folder)).error
    assert f"the cluster {emr.clusters[0].id} has ended" in error
    assert "There is no python0" in emr.failures[0]


def test_a_local_out_is_refused_before_any_cluster_starts(emr, terminal):
    outcome = terminal.attempt(own("emr", "out"))
    assert outcome.status == 2
    assert "An EMR cluster cannot see" in outcome.error
    assert "--scratch s3://" in outcome.error
    assert emr.calls == []
