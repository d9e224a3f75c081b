"""The runners that need nothing but this machine."""

import os
import shlex
import sys
import tempfile
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import mr
from mr.errors import RunError
from mr.records import Part, Resources
from mr.store import StorePath
from tasks import machine
from tasks.runners.base import (
    INTERPRETER_BYTES,
    Runner,
    Watcher,
    data_memory,
    input_lines,
    task_error,
)

if TYPE_CHECKING:
    from mr.job import BlockJob


class _OneMachine(Runner):
    @abstractmethod
    def arguments(self) -> list[str]:
        """mrjob's command-line options."""

    def run(self, job: "BlockJob", splits: Sequence[Any], watcher: Watcher) -> list[Part]:
        with (
            tempfile.TemporaryDirectory(prefix="alsoliked-") as folder,
            self.watching(job.attempt, watcher),
        ):
            for number, line in enumerate(input_lines(splits)):  # a file each, so a map task each
                Path(folder, f"{number:06}").write_text(f"{line}\n")
            own = ["--job", job.options.job, "--attempt", job.attempt.url]
            launcher = type(job)([*self.arguments(), *own, folder])
            try:
                with launcher.make_runner() as runner:
                    runner.run()
                    return [part for _, part in launcher.parse_output(runner.cat_output())]
            except Exception as error:
                raise self.cause_of(error, job.attempt) from None

    def cause_of(self, error: Exception, attempt: StorePath) -> Exception:
        silent = f"A task ended without saying why; was it out of memory? {error}"
        return task_error(attempt) or RunError(silent)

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
        # A task starts in a folder of its own, where a relative path would lead nowhere.
        given = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        roots = [str(Path(mr.__file__).parent.parent), *map(os.path.abspath, given)]
        return [
            *("--runner", "local", "--no-conf", "--no-bootstrap-mrjob"),
            *("--num-cores", str(self._processes())),
            *("--python-bin", shlex.quote(sys.executable)),
            *("--cmdenv", f"PYTHONPATH={os.pathsep.join(roots)}"),
        ]
