"""A small record of each run, for `alsoliked status` and for pruning."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import field, replace
from datetime import UTC, datetime

from mr.errors import RunError, describe
from mr.records import FORMAT_VERSION, record
from mr.store import StorePath
from mr.store.lease import process_exists, this_machine
from tasks.secrecy import without_passwords
from tasks.state import Places, load, save

KEPT_RECORDS = 50
RUN_ID = r"\d{8}T\d{6}Z-\d{6}"
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


@record
class RunRecord:
    """Written when a run begins and when it ends, so a killed run's has no exit status."""

    format: int
    id: str
    started: str
    machine: str
    process: int
    scratch: str | None
    keep: int
    steps: list[str] = field(default_factory=list)  # the folders of all that it needs
    ran: list[str] = field(default_factory=list)  # the labels of those that it computed
    seconds: float | None = None
    exit_status: int | None = None
    message: str = ""

    def is_known_dead(self) -> bool:
        here = self.machine == this_machine()
        return self.exit_status is None and here and not process_exists(self.process)

    def failed(self, error: BaseException) -> "RunRecord":
        message = describe(error) if isinstance(error, RunError | OSError | MemoryError) else None
        if isinstance(error, KeyboardInterrupt):
            message = "Interrupted."
        return replace(
            self,
            exit_status=getattr(error, "exit_status", 1),
            message=without_passwords(message or repr(error)),
        )


def new_record(places: Places, keep: int) -> RunRecord:
    now = datetime.now(UTC)
    return RunRecord(
        format=FORMAT_VERSION,
        id=f"{now:%Y%m%dT%H%M%SZ-%f}",
        started=now.strftime(TIME_FORMAT),
        machine=this_machine(),
        process=os.getpid(),
        scratch=places.scratch.url if places.scratch else None,
        keep=keep,
    )


def save_record(places: Places, run: RunRecord) -> None:
    """A full disk must not stop the run that would free it, nor hide that run's own error."""
    with suppress(OSError):
        save(places.runs / f"{run.id}.json", run)


def stored_record(places: Places, run: RunRecord) -> RunRecord:
    """With what Luigi's forked workers have added."""
    stored: RunRecord | None = None
    with suppress(OSError):
        stored = load(places.runs / f"{run.id}.json")
    return stored or run


def record_files(places: Places) -> list[StorePath]:
    """The newest first."""
    paths = (entry.path for entry in places.runs.walk())
    return sorted((p for p in paths if re.fullmatch(rf"{RUN_ID}\.json", p.name)), reverse=True)


def recent_runs(places: Places) -> Iterator[RunRecord]:
    return (run for path in record_files(places) if (run := load(path)))
