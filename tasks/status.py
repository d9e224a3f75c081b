"""The health of one workflow in OUT, for a person or a monitor. It takes no lock."""

import calendar
import time
from dataclasses import dataclass
from itertools import islice

from mr.errors import MissingInputError
from mr.store import locate
from tasks.durations import spoken
from tasks.history import TIME_FORMAT, RunRecord, recent_runs
from tasks.published import workflows_in
from tasks.state import Places
from tasks.versions import ancestry, read_pointer, stored_version

_OUTCOMES = {0: "done", 2: "wrong usage", 3: "missing input", 5: "held back"}


@dataclass(frozen=True)
class PastRun:
    started: str
    outcome: str
    exit_status: int | None  # None while it runs
    seconds: float | None
    ran: list[str]
    message: str


@dataclass(frozen=True)
class Status:
    workflow: str
    exit_status: int
    problems: list[str]
    version: str | None
    age_seconds: int | None
    date: str | None
    rolled_back_since: str | None
    kept_versions: list[str]
    counters: dict[str, int]
    runs: list[PastRun]


def places_in(out: str, workflow: str | None) -> list[Places]:
    """Of each workflow that has run there, whether or not it has published."""
    present = workflows_in(locate(out))
    if not present:
        raise MissingInputError(f"No workflow has run in {out}. Give the --out of a run.")
    if workflow and workflow not in present:
        raise MissingInputError(f"{workflow} has not run in {out}, only {', '.join(present)}.")
    return [Places(locate(out), name) for name in ([workflow] if workflow else present)]


def status_of(places: Places, max_age: float | None, shown_runs: int) -> Status:
    version, hold = read_pointer(places)
    runs = _past_runs(list(islice(recent_runs(places), max(shown_runs, 3))))
    problems: dict[str, int] = {}
    # A run that is under way does not clear the alarm of the one before it.
    if (last := next((r for r in runs if r.exit_status is not None), None)) and last.exit_status:
        problems[f"last run: {last.outcome}"] = last.exit_status
    age = None
    if version is None:
        problems["nothing is published"] = MissingInputError.exit_status
    else:
        age = int(time.time() - calendar.timegm(time.strptime(version.created, TIME_FORMAT)))
        if not version.is_intact(places):
            problems["files of the published version are missing or damaged"] = 1
        if missing := [name for name in version.results if (places.out / name).stat() is None]:
            problems[f"{missing[0]} is missing"] = 1
        if max_age is not None and age > max_age:
            problems[f"the result is {spoken(age)} old"] = 1
    newest = (hold and stored_version(places, hold.newest)) or version
    return Status(
        workflow=places.workflow,
        exit_status=next(iter(problems.values()), 0),
        problems=list(problems),
        version=version.id if version else None,
        age_seconds=age,
        date=version.date if version else None,
        rolled_back_since=hold.since if hold else None,
        kept_versions=[each.id for each in ancestry(places, newest)],
        counters=version.counters if version else {},
        runs=runs[:shown_runs],
    )


def _past_runs(records: list[RunRecord]) -> list[PastRun]:
    runs, superseded = [], False
    for record in records:
        status = record.exit_status
        if status is not None:
            outcome = _OUTCOMES.get(status, "failed")
        elif superseded or record.is_known_dead():
            outcome, status = "killed", 1
        else:
            outcome = "running"
        superseded |= bool(record.steps)  # this one had the lock, so none before it lives
        runs.append(
            PastRun(record.started, outcome, status, record.seconds, record.ran, record.message)
        )
    return runs
