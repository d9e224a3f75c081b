"""mrjob's EMR runner, brought up to today's EMR."""

from collections.abc import Callable
from typing import Any

from mrjob.emr import EMRJobRunner

from tasks.runners.signals import signals_deferred
from tasks.runners.streaming import use_our_stores

# EMR's managed service policy acts only on what carries this tag from its creation.
MANAGED_TAG = {"for-use-with-amazon-emr-managed-policies": "true"}
OUR_TAG = {"application": "alsoliked"}


class EmrJob(EMRJobRunner):  # type: ignore[misc]
    def __init__(self, on_step: Callable[[str], None], **options: Any) -> None:
        super().__init__(**options)
        use_our_stores(self)
        self._on_step = on_step

    def get_hadoop_version(self) -> str:
        """It only chooses how settings are spelt, and a cluster need not tell it."""
        return super().get_hadoop_version() or "3"

    def _cluster_kwargs(self, persistent: bool = False) -> dict[str, Any]:
        request: dict[str, Any] = super()._cluster_kwargs(persistent)
        # EMR's own idle timeout replaces mrjob's script, which shuts down the primary node.
        actions = request["BootstrapActions"]
        actions[:] = [action for action in actions if action["Name"] != "idle timeout"]
        idle_seconds = max(round(60 * self._opts["max_mins_idle"]), 60)
        request.setdefault("AutoTerminationPolicy", {"IdleTimeout": idle_seconds})
        tags = MANAGED_TAG | OUR_TAG | self._opts["tags"]
        tags |= {tag["Key"]: tag["Value"] for tag in request.get("Tags", [])}
        request["Tags"] = [{"Key": key, "Value": str(value)} for key, value in tags.items()]
        return request

    def _add_tags(self, tags: dict[str, str], cluster_id: str) -> None:
        """They are in the request. If a second call failed, the cluster's id would be lost."""

    def _add_steps_to_cluster(self, steps: list[Any]) -> None:
        with signals_deferred():
            super()._add_steps_to_cluster(steps)
            self._on_step(self._step_ids[-1])
