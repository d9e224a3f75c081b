"""moto accepts EMR steps but never runs them. This runs them, and sets their states."""

import os
import threading
import traceback
from contextlib import suppress

from tests.clusters.streaming import StepFailed, StreamingStep

ENDED = ("TERMINATED", "TERMINATED_WITH_ERRORS")
UNFINISHED = ("PENDING", "RUNNING")


class EmrHarness:
    def __init__(self, moto, region, node):
        from moto.core import DEFAULT_ACCOUNT_ID
        from moto.emr.models import emr_backends

        self._moto, self._node = moto, node
        self._clusters = emr_backends[DEFAULT_ACCOUNT_ID][region].clusters
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve)
        self.calls = moto.emr_calls
        self.failures = []
        self.attempts = 1
        self.before_step = lambda cluster, step: None

    def __enter__(self):
        self._node.mkdir()
        self._clusters.clear()
        self.calls.clear()
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._stopping.set()
        self._thread.join()

    @property
    def clusters(self):
        with self._moto.one_at_a_time:
            return list(self._clusters.values())

    @property
    def running(self):
        return [cluster for cluster in self.clusters if cluster.state not in ENDED]

    def _serve(self):
        while not self._stopping.wait(0.02):
            for cluster in self.clusters:
                with suppress(StopIteration):
                    self._advance(cluster, next(s for s in cluster.steps if s.state in UNFINISHED))

    def _advance(self, cluster, step):
        if cluster.state in ENDED:
            step.state = "CANCELLED"
            return
        step.state = "RUNNING"
        try:
            self.before_step(cluster, step)
            if cluster.state in ENDED or step.state != "RUNNING":
                return
            assert step.jar == "command-runner.jar"
            environment = {"PATH": os.defpath, "HOME": str(self._node), **self._moto.environment}
            StreamingStep(step.args, self._node, environment, self.attempts).run()
            step.state = "COMPLETED"
        except Exception as error:
            self.failures.append(
                str(error) if type(error) is StepFailed else traceback.format_exc()
            )
            if step.action_on_failure.startswith("TERMINATE"):
                cluster.state = "TERMINATED_WITH_ERRORS"
            step.state = "FAILED"
        if cluster.state not in ENDED:
            cluster.state = "WAITING"
