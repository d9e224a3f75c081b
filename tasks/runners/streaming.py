"""Jobs as Hadoop Streaming steps, on a cluster of one's own or on EMR."""

from __future__ import annotations

import re
import secrets
from abc import abstractmethod
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from mrjob.fs.base import Filesystem
from mrjob.fs.composite import CompositeFilesystem

import mr.cluster.task
from mr.errors import RunError, UsageError
from mr.store import StorePath, locate
from tasks import console
from tasks.runners.base import RunnerOptions
from tasks.runners.cluster import ClusterRunner, only_step
from tasks.runners.signals import signals_deferred

if TYPE_CHECKING:
    from mr.job import BlockJob

JVM_MEGABYTES = 512  # of each container, for the Java process that feeds ours
PARALLEL_REQUESTS = 8


class StreamingRunner(ClusterRunner):
    def __init__(self, options: RunnerOptions) -> None:
        super().__init__(options)
        self._token = secrets.token_hex(6)
        self._unfinished = self.folder / "unfinished"  # a file for each job, named by its id
        self._unfinished.mkdir()
        self._used = self.folder / "exchange-used"
        self.job_id = ""  # of the latest job

    @abstractmethod
    def exchange_root(self) -> StorePath:
        """Where Hadoop finds each job's code and input lines, and leaves its output lines."""

    @abstractmethod
    def start(self, options: dict[str, Any], exchange: StorePath) -> None:
        """Have mrjob run the step, and wait for it."""

    @abstractmethod
    def cancel(self, job_id: str) -> None: ...

    @cached_property
    def exchange(self) -> StorePath:
        folder = self.exchange_root() / self._token
        if not re.fullmatch(r"[\w./:=@+~-]+", folder.url):
            raise UsageError(
                f"Hadoop cannot take {self.exchange_root()} for its own files. In mrjob.conf, set "
                "hadoop_tmp_dir, or for EMR cloud_tmp_dir, to a folder with a plainer name."
            )
        self._used.touch()
        return folder

    def container_megabytes(self) -> int:
        return (self.task_bytes() >> 20) + JVM_MEGABYTES

    def submitted(self, job_id: str) -> None:
        self.job_id = job_id
        (self._unfinished / job_id).touch()

    def ended(self) -> None:
        if self.job_id:
            (self._unfinished / self.job_id).unlink(missing_ok=True)

    def submit(self, job: BlockJob, lines: list[str], options: dict[str, Any]) -> list[bytes]:
        exchange, step = self.exchange / secrets.token_hex(4), only_step(job)

        def write_split(number: int) -> None:  # a file each, so a map task each
            (exchange / f"splits/{number:06}").write_bytes(f"{lines[number]}\n".encode())

        jobconf = self._jobconf(options["label"])
        if "reducer" in step:
            jobconf["mapreduce.job.reduces"] = str(job.resources.tasks)
        ours = {
            "mr_job_script": mr.cluster.task.__file__,
            "steps": [step],
            # Streaming has rules of its own for quotes and spaces.
            "extra_args": ["--job", job.options.job, "--attempt", quote(job.attempt.url)],
            "input_paths": [uri(exchange / "splits")],
            "output_dir": uri(exchange / "output"),
            "jobconf": jobconf | options["jobconf"],
        }
        with ThreadPoolExecutor(PARALLEL_REQUESTS) as pool:
            list(pool.map(write_split, range(len(lines))))
            self.start(options | ours, exchange)
            self.ended()
            files = (exchange / "output").walk(lambda name: name.startswith(("_", ".")))
            outputs = pool.map(lambda entry: entry.path.read_bytes(), files)
            # Streaming may add a tab to a line.
            return [line.rstrip() for output in outputs for line in output.splitlines()]

    def close(self) -> None:
        with signals_deferred():
            for job in self._unfinished.iterdir():
                try:
                    self.cancel(job.name)
                except (OSError, RunError) as error:
                    console.say(f"{job.name} may still be running: {error}")
            if self._used.exists():
                with suppress(OSError):
                    self.exchange.delete()
            super().close()

    def _jobconf(self, name: str) -> dict[str, str]:
        jobconf = {
            "mapreduce.job.name": name,
            "mapreduce.job.maps": "1",  # or Hadoop would cut up a lone input file
            "mapreduce.job.reduce.slowstart.completedmaps": "1.0",  # leave the slots to mappers
            "mapreduce.output.fileoutputformat.compress": "false",
            "mapreduce.task.io.sort.mb": "32",
        }
        for phase in ("map", "reduce"):
            jobconf[f"mapreduce.{phase}.memory.mb"] = str(self.container_megabytes())
            jobconf[f"mapreduce.{phase}.java.opts"] = f"-Xmx{JVM_MEGABYTES * 3 // 4}m"
        return jobconf


def uri(path: StorePath) -> str:
    return path.url if "://" in path.url else f"file://{path.url}"


class StoreFiles(Filesystem):  # type: ignore[misc]
    """mrjob's uploads through our stores. Its own way starts a JVM for each, or makes buckets."""

    def can_handle_path(self, path: str) -> bool:
        return path.startswith(("s3://", "hdfs://", "webhdfs://", "file://"))

    def ls(self, path: str) -> Iterator[str]:
        found = locate(path)
        return (uri(entry.path) for entry in (*filter(None, [found.stat()]), *found.walk()))

    def exists(self, path: str) -> bool:
        return any(self.ls(path))

    def mkdir(self, path: str) -> None:
        """Folders come with their files."""

    def put(self, source: str, path: str) -> None:
        locate(source).copy_to(locate(path))


def use_our_stores(runner: Any) -> None:
    files = CompositeFilesystem()
    files.add_fs("store", StoreFiles())
    for name in runner.fs._fs_names:
        files.add_fs(name, getattr(runner.fs, name))
    runner._fs = files
