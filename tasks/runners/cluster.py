"""What the runners share whose tasks run on other machines."""

from __future__ import annotations

import shutil
import tempfile
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from mrjob.step import StepFailedException

from mr.cluster.task import UNREADY
from mr.errors import RunError, UsageError
from mr.records import Part, Resources, from_json
from mr.store import LocalPath, StorePath
from tasks.runners.base import Runner, RunnerOptions, Watcher, data_memory, input_lines, task_error
from tasks.runners.engine_log import EngineLog
from tasks.runners.mrjob_conf import read_options
from tasks.runners.shipping import packed_code, store_environment
from tasks.runners.staging import StagedSources

if TYPE_CHECKING:
    from mr.job import BlockJob

TASK_BYTES = 2 << 30
ASSUMED_SLOTS = 32  # for a cluster that does not tell its size

_NO_PYTHON = ("subprocess failed with code 127", "Cannot run program")


class ClusterRunner(Runner):
    """Nothing here touches the cluster before a step turns out to be stale."""

    engine: ClassVar[str]
    mrjob_runner: ClassVar[Any]
    poll_seconds = 2.0

    def __init__(self, options: RunnerOptions) -> None:
        super().__init__(options)
        self.conf = read_options(self.mrjob_runner)
        # Luigi's forked workers leave here whatever the driver has to clear up.
        self.folder = Path(tempfile.mkdtemp(prefix="alsoliked-"))

    @abstractmethod
    def check_setup(self) -> None:
        """Raise UsageError for anything that is sure to keep a job from running."""

    @abstractmethod
    def slots(self) -> int:
        """How many tasks the cluster runs at once."""

    @abstractmethod
    def submit(self, job: BlockJob, lines: list[str], options: dict[str, Any]) -> Iterable[bytes]:
        """Run the job through mrjob, with these of its options, and return the output lines."""

    def heard(self, message: str) -> None:
        """Called with each message from the cluster while a job runs."""

    def can_reach(self, source: StorePath) -> bool:
        """If intermediate outputs are on a disk, the workers must share our disks anyway."""
        return not isinstance(source, LocalPath) or isinstance(self.options.places.steps, LocalPath)

    def task_bytes(self) -> int:
        return self.options.memory or TASK_BYTES

    def tasks(self) -> int:
        return self.options.tasks or self.slots()

    def resources(self) -> Resources:
        self.check_setup()
        return Resources(data_memory(self.task_bytes()), threads=1, tasks=self.tasks())

    def close(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def run(self, job: BlockJob, splits: Sequence[Any], watcher: Watcher) -> list[Part]:
        staged = StagedSources(job.attempt, input_lines(splits), self.can_reach)
        log = EngineLog(watcher.link, self.heard)
        try:
            with self.watching(job.attempt, watcher), log.listening():
                parts = self._parts_of(job, staged)
        except StepFailedException:
            cause = task_error(job.attempt) or self._explain(log)
            cause.args = (staged.with_originals(str(cause)),)
            raise cause from None
        finally:
            with suppress(OSError):
                staged.remove()
        for part in parts:
            if part.kind == UNREADY:
                raise RunError(part.facts["message"])
        return parts

    def _parts_of(self, job: BlockJob, staged: StagedSources) -> list[Part]:
        stores = store_environment([job.attempt, *filter(self.can_reach, staged.needed)])
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            code = packed_code(type(job), self.folder)
            options = self.mrjob_options(folder) | {
                "cmdenv": stores | {name: str(v) for name, v in self.conf["cmdenv"].items()},
                "label": f"{self.options.places.workflow}-{type(job).__name__}",
                "py_files": [*self.conf["py_files"], str(code)],
            }
            output = self.submit(job, staged.copy(), options)
            return [from_json(line.partition(b"\t")[2]) for line in output]

    def mrjob_options(self, folder: str) -> dict[str, Any]:
        return self.conf | {"conf_paths": [], "check_input_paths": False, "local_tmp_dir": folder}

    def _explain(self, log: EngineLog) -> RunError:
        text, kept = "\n".join(log.lines), self.options.places.state / "last-failure.log"
        with suppress(OSError):
            kept.write_bytes(f"{text}\n".encode())
        if any(sign in text for sign in _NO_PYTHON):
            return UsageError(
                f"A worker could not start Python. Set python_bin in mrjob.conf. The log is {kept}"
            )
        return RunError(f"{self.engine} failed: {self.why_failed(log)}. The log is {kept}")

    def why_failed(self, log: EngineLog) -> str:
        return log.probable_cause()


def only_step(job: BlockJob) -> Any:
    """As mrjob describes it. A pipeline of several steps is several Luigi tasks."""
    [step] = job.steps()
    return step.description(0)
