"""Handing a job to one of mrjob's runners, and bringing back its output or its error."""

from __future__ import annotations

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mr.errors import RunError
from mr.records import Part, Resources, from_json, to_json
from mr.store import StorePath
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
    def run(self, job: BlockJob, splits: Sequence[Any], watcher: Watcher) -> list[Part]:
        """Run the job with a map task for each split."""

    def close(self) -> None:  # noqa: B027
        """The run is over, for whatever reason."""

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


def input_lines(splits: Sequence[Any]) -> list[str]:
    return [f"{number}\t{to_json(split)}" for number, split in enumerate(splits)]


def task_error(attempt: StorePath) -> RunError | None:
    """A failed task's own error, to show in place of mrjob's word that a step failed."""
    for entry in (attempt / "errors").walk(_is_draft):
        report = from_json(entry.path.read_bytes())
        cause = RunError(report["message"])
        cause.exit_status = report["exit_status"]
        return cause
    return None


def data_memory(budget: int) -> int:
    """What a process's budget leaves for data."""
    return max(budget - INTERPRETER_BYTES, budget // 4, 1 << 14)


def _is_draft(name: str) -> bool:
    return name.startswith(".")
