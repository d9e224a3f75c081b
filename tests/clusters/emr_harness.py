"""moto accepts EMR clusters and steps but never runs them. This does, and sets their states."""

import os
import subprocess
import threading
import traceback
from pathlib import Path

from mr.store import locate
from tests.clusters.streaming import StepFailed, StreamingStep

ENDED = ("TERMINATED", "TERMINATED_WITH_ERRORS")
UNFINISHED = ("PENDING", "RUNNING")
NODE_KEY = "node"


class EmrHarness:
    def __init__(self, moto, region, node):
        from moto.core import DEFAULT_ACCOUNT_ID
        from moto.emr.models import emr_backends

        self._moto, self._node = moto, node
        self._clusters = emr_backends[DEFAULT_ACCOUNT_ID][region].clusters
        self._bootstrapped = set()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve)
        self.calls = moto.emr_calls
        self.failures = []
        self.attempts = 1
        self.before_step = lambda cluster, step: None  # may return True to leave the step waiting
        self.environment = {
            **moto.environment,
            "AWS_ACCESS_KEY_ID": NODE_KEY,
            "PATH": os.environ["PATH"],
            "HOME": str(node),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        }

    def __enter__(self):
        self._node.mkdir()
        self._clusters.clear()
        self.calls.clear()
        self._moto.s3_calls.clear()
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._stopping.set()
        self._thread.join()
        print(*self.failures, sep="\n")

    @property
    def clusters(self):
        with self._moto.one_at_a_time:
            return list(self._clusters.values())

    @property
    def running(self):
        return [cluster for cluster in self.clusters if cluster.state not in ENDED]

    def requests(self, action):
        return [request for name, request in self.calls if name == action]

    def _serve(self):
        while not self._stopping.wait(0.02):
            for cluster in self.clusters:
                if step := next((s for s in cluster.steps if s.state in UNFINISHED), None):
                    self._advance(cluster, step)

    def _advance(self, cluster, step):
        cancelled = [name for asked in self.requests("CancelSteps") for name in asked["StepIds"]]
        if not self._bootstrap(cluster) or cluster.state in ENDED or step.id in cancelled:
            step.state = "CANCELLED"
            return
        try:
            if self.before_step(cluster, step):
                return
            step.state = "RUNNING"
            assert step.jar == "command-runner.jar"
            StreamingStep(step.args, self._node, self.environment, self.attempts).run()
            step.state = "COMPLETED"
        except Exception as error:
            self.failures.append(error if isinstance(error, StepFailed) else traceback.format_exc())
            if step.action_on_failure.startswith("TERMINATE"):
                cluster.state = "TERMINATED_WITH_ERRORS"
            step.state = "FAILED"

    def _bootstrap(self, cluster):
        actions = [] if cluster.id in self._bootstrapped else cluster.bootstrap_actions
        self._bootstrapped.add(cluster.id)
        for action in (action.script_bootstrap_action for action in actions):
            script = self._node / "bootstrap-action"
            script.write_bytes(locate(action["Path"]).read_bytes())
            script.chmod(0o755)
            done = subprocess.run(
                [script, *action["Args"]], env=self.environment, capture_output=True, text=True
            )
            if done.returncode:
                self.failures.append(done.stderr)
                cluster.state = "TERMINATED_WITH_ERRORS"
                return False
        return True
