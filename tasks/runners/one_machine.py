"""The runners that need nothing but this machine."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import mr
from mr.records import Resources
from mr.store import StorePath
from tasks import machine
from tasks.runners.base import INTERPRETER_BYTES, Runner, Watcher, data_memory


class _OneMachine(Runner):
    def step_memory(self) -> int:
        budget = self.options.memory or machine.default_memory()
        return budget // self.options.workers


class InlineRunner(_OneMachine):
    """One task after another in this process, each with a thread for every core."""

    def resources(self) -> Resources:
        return Resources(data_memory(self.step_memory()), machine.cores(), self.options.tasks or 1)

    def arguments(self) -> list[str]:
        return ["--runner", "inline", "--no-conf"]

    @contextmanager
    def watching(self, attempt: StorePath, watcher: Watcher) -> Iterator[None]:
        from mr.job import BlockJob

        BlockJob.on_progress = watcher.advance
        try:
            yield
        finally:
            BlockJob.on_progress = None

    def cause_of(self, error: Exception, attempt: StorePath) -> Exception:
        return error


class LocalRunner(_OneMachine):
    """A process for each task, as on a cluster, with as many at once as there are cores."""

    def _processes(self) -> int:
        return max(1, min(machine.cores(), self.step_memory() // (2 * INTERPRETER_BYTES)))

    def resources(self) -> Resources:
        processes = self._processes()
        memory = data_memory(data_memory(self.step_memory()) // processes)
        return Resources(memory, machine.cores() // processes, self.options.tasks or processes)

    def arguments(self) -> list[str]:
        package_root = os.path.dirname(os.path.dirname(mr.__file__))
        return [
            *("--runner", "local", "--no-conf", "--no-bootstrap-mrjob"),
            *("--num-cores", str(self._processes())),
            *("--python-bin", shlex.quote(sys.executable)),
            *("--cmdenv", f"PYTHONPATH={package_root}"),
        ]
