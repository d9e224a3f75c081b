"""Jobs as the steps of one Amazon EMR cluster."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib import resources
from typing import Any

from mrjob.step import StepFailedException

from mr.errors import RunError, UsageError
from mr.extras import require
from mr.store import StorePath, locate
from mr.store.s3 import S3Path
from tasks import console
from tasks.runners.base import RunnerOptions
from tasks.runners.cluster import ASSUMED_SLOTS
from tasks.runners.emr_cluster import SharedCluster
from tasks.runners.emr_job import EmrJob
from tasks.runners.engine_log import EngineLog
from tasks.runners.streaming import StreamingRunner


class EmrRunner(StreamingRunner):
    engine = "EMR"
    mrjob_runner = EmrJob
    poll_seconds = 10.0

    def __init__(self, options: RunnerOptions) -> None:
        super().__init__(options)
        self._cluster = SharedCluster.join()

    def check_setup(self) -> None:
        require("boto3", extra="emr", purpose="--runner emr")
        if not isinstance(self.options.places.steps, S3Path):
            raise UsageError(
                f"An EMR cluster cannot see {self.options.places.steps}. Put --out on S3, or keep "
                "it and add --scratch s3://BUCKET/FOLDER."
            )
        for name in ("cloud_tmp_dir", "cloud_log_dir"):
            if self.conf[name] and not isinstance(locate(self.conf[name]), S3Path):
                raise UsageError(f"mrjob.conf: {name} must be an s3:// address.")
        if self.conf["pool_clusters"]:
            raise UsageError("mrjob.conf: pool_clusters is not supported; set cluster_id instead.")
        if not self._region:
            raise UsageError("EMR needs a region: set AWS_DEFAULT_REGION, or region in mrjob.conf.")

    def can_reach(self, source: StorePath) -> bool:
        return isinstance(source, S3Path)

    def slots(self) -> int:
        """One task for each vCPU of the workers, or of the primary node if it is alone."""
        if self._describe().get("InstanceCollectionType") == "INSTANCE_FLEET":
            return ASSUMED_SLOTS
        groups = self._call("list_instance_groups", ClusterId=self._cluster_id())["InstanceGroups"]
        workers = [group for group in groups if group["InstanceGroupType"] != "MASTER"]
        sizes = [g["RequestedInstanceCount"] * _vcpus(g["InstanceType"]) for g in workers or groups]
        return sum(sizes) or ASSUMED_SLOTS

    def exchange_root(self) -> StorePath:
        chosen = self.conf["cloud_tmp_dir"]
        return locate(chosen) if chosen else self.options.places.steps / "_emr"

    def start(self, options: dict[str, Any], exchange: StorePath) -> None:
        if (status := self._describe()["Status"])["State"].startswith("TERMINAT"):
            raise RunError(f"The cluster {self._cluster_id()} has ended{_reason(status)}.")
        with _reporting():
            try:
                self._job(options | {"cluster_id": self._cluster_id()}, exchange).run()
            except StepFailedException:
                self.ended()
                raise

    def why_failed(self, log: EngineLog) -> str:
        cluster = self._describe()
        logs = f". EMR keeps its own logs in {cluster['LogUri']}" if cluster.get("LogUri") else ""
        if cluster["Status"]["State"].startswith("TERMINAT"):
            return f"the cluster {cluster['Id']} has ended{_reason(cluster['Status'])}{logs}"
        step = self._call("describe_step", ClusterId=cluster["Id"], StepId=self.job_id)["Step"]
        outcome = f"{step['Status']['State'].lower()}{_reason(step['Status'])}"
        return f"step {self.job_id} of {cluster['Id']} {outcome}, with no word from a task{logs}"

    def cancel(self, job_id: str) -> None:
        if self.conf["cluster_id"]:  # a cluster of ours takes its steps with it
            self._call("cancel_steps", ClusterId=self.conf["cluster_id"], StepIds=[job_id])

    def close(self) -> None:
        try:
            self._cluster.leave(self._terminate)
        finally:
            super().close()

    @cached_property
    def _region(self) -> str | None:
        import boto3

        with _reporting():
            return self.conf["region"] or boto3.Session().region_name  # type: ignore[no-any-return]

    def _cluster_id(self) -> str:
        return self.conf["cluster_id"] or self._cluster.id(self._create)

    def _create(self) -> str:
        options = self.mrjob_options(str(self.folder))
        options["label"] = f"alsoliked-{self.options.places.workflow}"
        options["max_concurrent_steps"] = options["max_concurrent_steps"] or self.options.workers
        if options["bootstrap_python"]:
            script = str(resources.files("alsoliked_emr") / "bootstrap.sh")
            action = shlex.join([script, *options["python_bin"]])
            options["bootstrap_actions"] = [action, *options["bootstrap_actions"]]
        with _reporting():
            cluster_id: str = self._job(options, self.exchange).make_persistent_cluster()
        console.say(f"Started the EMR cluster {cluster_id}, which ends with this run.")
        return cluster_id

    def _terminate(self, cluster_id: str) -> None:
        try:
            self._call("terminate_job_flows", JobFlowIds=[cluster_id])
        except RunError as error:
            raise RunError(
                f"The cluster {cluster_id} could not be ended, and costs money until it has been "
                f"idle for {self.conf['max_mins_idle']} minutes. {error}"
            ) from None
        console.say(f"Ended the EMR cluster {cluster_id}.")

    def _job(self, options: dict[str, Any], exchange: StorePath) -> EmrJob:
        ours = {
            "region": self._region,
            "cloud_tmp_dir": exchange.url,
            "cloud_log_dir": options["cloud_log_dir"] or (self.exchange_root() / "logs").url,
            "bootstrap_python": False,  # mrjob's is Python 3.4
        }
        return EmrJob(self.submitted, **options | ours)

    def _describe(self) -> Any:
        return self._call("describe_cluster", ClusterId=self._cluster_id())["Cluster"]

    def _call(self, operation: str, **arguments: Any) -> Any:
        import boto3
        from botocore.config import Config

        config = Config(retries={"mode": "standard", "total_max_attempts": 8})
        with _reporting():
            client = boto3.client(
                "emr", self._region, endpoint_url=self.conf["emr_endpoint"], config=config
            )
            return getattr(client, operation)(**arguments)


@contextmanager
def _reporting() -> Iterator[None]:
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise RunError(f"EMR: {' '.join(str(error).split())}") from None


def _reason(status: dict[str, Any]) -> str:
    details = status.get("FailureDetails", {})
    reason = details.get("Message") or status.get("StateChangeReason", {}).get("Message")
    return f" ({reason.rstrip('.')})" if reason else ""


def _vcpus(instance_type: str) -> int:
    """An xlarge has 4, a 2xlarge 8, and so on."""
    size = re.search(r"\.(\d*)xlarge", instance_type)
    return 4 * int(size[1] or 1) if size else 2
