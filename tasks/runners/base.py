"""Handing a job to one of mrjob's runners, and bringing back its output or its error."""

from __future__ import annotations

import logging
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mr.errors import RunError
from mr.records import Part, Resources, from_json, to_json
from mr.store import StorePath, locate
from tasks.state import Places

if TYPE_CHECKING:
    from mr.job import BlockJob

INTERPRETER_BYTES = 260 << 20  # Python with Luigi, Arrow and Numba loaded

logging.getLogger("mrjob").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class RunnerOptions:
    places: Places
    memory: int | None
    tasks: int | None
    workers: int  # how many steps Luigi may run at once


@dataclass(frozen=True)
class Watcher:
    advance: Callable[[float], None]  # by this share of the job
    link: Callable[[str], None]  # to the cluster's own page for the job


class Runner(ABC):
    """Made on the driver before any step, used in Luigi's forked workers, closed on the driver."""

    poll_seconds = 0.2

    def __init__(self, options: RunnerOptions) -> None:
        self.options = options

    @abstractmethod
    def resources(self) -> Resources: ...

    @abstractmethod
    def arguments(self) -> list[str]:
        """mrjob's command-line options."""

    def close(self) -> None:  # noqa: B027
        """The run is over, for whatever reason."""

    def run(self, job: BlockJob, splits: Sequence[Any], watcher: Watcher) -> list[Part]:
        with self.exchange_folder(job.attempt) as folder, self.watching(job.attempt, watcher):
            for number, split in enumerate(splits):  # a file each, so a map task each
                with (folder / f"splits/{number:06}").create(durable=False) as file:
                    file.write(f"{number}\t{to_json(split)}\n".encode())
            own = ["--job", job.options.job, "--attempt", job.attempt.url]
            launcher = type(job)([*self.arguments(), *own, (folder / "splits").url])
            try:
                with launcher.make_runner() as runner:
                    runner.run()
                    return [part for _, part in launcher.parse_output(runner.cat_output())]
            except Exception as error:
                raise self.cause_of(error, job.attempt) from None

    @contextmanager
    def exchange_folder(self, attempt: StorePath) -> Iterator[StorePath]:
        """A place for the job's input lines that this runner can read."""
        with tempfile.TemporaryDirectory(prefix="alsoliked-") as folder:
            yield locate(folder)

    @contextmanager
    def watching(self, attempt: StorePath, watcher: Watcher) -> Iterator[None]:
        """Tasks in other processes leave a file for each bit of progress."""
        over = threading.Event()

        def poll() -> None:
            seen: set[str] = set()
            while not over.wait(self.poll_seconds):
                with suppress(OSError):
                    names = {entry.path.name for entry in (attempt / "progress").walk(_is_draft)}
                    watcher.advance(sum(int(name.split("-")[1]) for name in names - seen) / 1e6)
                    seen |= names

        thread = threading.Thread(target=poll, daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()
            (attempt / "progress").delete()

    def cause_of(self, error: Exception, attempt: StorePath) -> Exception:
        """The failed task's own error, in place of mrjob's word that a step failed."""
        for entry in (attempt / "errors").walk(_is_draft):
            report = from_json(entry.path.read_bytes())
            cause = RunError(report["message"])
            cause.exit_status = report["exit_status"]
            return cause
        return RunError(f"A task ended without saying why; was it out of memory? {error}")


def data_memory(budget: int) -> int:
    """What a process's budget leaves for data."""
    return max(budget - INTERPRETER_BYTES, budget // 4, 1 << 14)


def _is_draft(name: str) -> bool:
    return name.startswith(".")
