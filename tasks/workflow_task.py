"""The base of all named workflows: the root task, which publishes what its steps made."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from typing import ClassVar

import luigi

from mr.errors import AlreadyRunningError, UsageError
from mr.store import locate
from tasks import history, publication
from tasks.base import OwnTask
from tasks.checks import check_version
from tasks.dates import Day, Window, is_dated, nights_before, on_day, yesterday
from tasks.parameters import Choice, Count, Option, Share, Size
from tasks.pruning import KEPT_VERSIONS
from tasks.run import Run
from tasks.runners import RUNNERS
from tasks.runners.base import RunnerOptions
from tasks.state import Places
from tasks.step import ManifestTarget, Step
from tasks.versions import Version, move_pointer, published_version


class WorkflowTask(OwnTask):
    source = Option("", "the input: a file, a folder, a glob, or a public data set's name")
    out = Option("", "the folder for results")
    date = Day(None, "the day that {date} in an address stands for; by default yesterday")
    days = Count(1, "read the source for this many days, up to --date")
    scratch = Option("", "a folder for intermediate outputs, if not in OUT", significant=False)
    runner = Choice(RUNNERS, "inline", "where jobs run", significant=False)
    memory = Size(None, "the budget, such as 2G; by default half the machine's", significant=False)
    tasks = Count(None, "cut each job into at least about this many tasks", significant=False)
    max_rejects = Share(0.01, "fail if more of a file's lines are malformed", significant=False)
    max_fall = Share(0.3, "hold a result back if rows or lists fall by more", significant=False)
    keep = Count(KEPT_VERSIONS, "versions to keep, the published one included", significant=False)
    accept = luigi.BoolParameter(
        significant=False, positional=False, description="publish despite the checks"
    )

    file_options: ClassVar[tuple[str, ...]] = ("source",)
    ready = ""  # Nightly's: the address of a file that says that the source is complete
    # Runs stay open, and locked, until the driver closes them.
    open_runs: ClassVar[dict[WorkflowTask, Run]] = {}
    luigi_workers: ClassVar[int] = 1

    def pipeline(self, run: Run) -> list[Step]:
        """Make the steps, and return the last ones. Their "result" parts get published."""
        raise NotImplementedError

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        """The workflow's own lines of the closing summary, by label."""
        return {}

    def addresses(self) -> tuple[str, dict[str, str]]:
        """OUT, and where the files of each option are."""
        for needed in ("source", "out"):
            if not getattr(self, needed):
                raise UsageError(f"{self.task_family} needs --{needed}.")
        return self.out, {option: getattr(self, option) for option in self.file_options}

    def places(self, out: str) -> Places:
        folder = locate(on_day(out, self.date or yesterday()))
        return Places(folder, self.task_family, locate(self.scratch) if self.scratch else None)

    @property
    def context(self) -> Run:
        """The run, which the first question from Luigi opens."""
        if self not in self.open_runs:
            run = self.new_run()
            options = RunnerOptions(run.places, self.memory, self.tasks, self.luigi_workers)
            run.open(self.runner, options)
            self.open_runs[self] = run
            run.last_steps = self.pipeline(run)
            run.begin()
        return self.open_runs[self]

    def surveyed(self) -> Run:
        """A run to ask questions of, which cannot do any work."""
        run = self.new_run()
        run.survey()
        run.last_steps = self.pipeline(run)
        return run

    def new_run(self) -> Run:
        """It has listed its sources, and done nothing else."""
        out, addresses = self.addresses()
        places = self.places(out)
        if places.out.stat():
            raise UsageError(f"--out {out} is a file, and must be a folder.")
        window = Window(self.date or yesterday(), self.days)
        if self.ready:
            window.require_ready(self.ready, places)
        return Run(
            places,
            addresses,
            window,
            max_rejects=self.max_rejects,
            accept=self.accept,
            keep=self.keep,
            caption=self.caption,
        )

    def requires(self) -> list[Step]:
        return self.context.last_steps

    def output(self) -> ManifestTarget:
        return ManifestTarget(self.context.places.pointer)

    def is_done(self) -> bool:
        if not all(step.complete() for step in self.requires()):
            return False
        version = self.standing_version(self.context)
        return version is not None and not publication.stale_copies(self.context.places, version)

    def work(self) -> None:
        run = self.context
        version = self.standing_version(run)
        if version is None:
            version = self.checked_version(run)
            publication.store_version(run, version)
            move_pointer(run.places, version, run.lock)
        publication.refresh_copies(run.places, version, run.lock)

    def status_text(self) -> str:
        figures = self.figures(self.context.counters())
        version = published_version(self.context.places)
        lines = {"published": version and version.id, **figures}
        return "\n".join(f"{label}: {text}" for label, text in lines.items())

    def note_failure(self, error: BaseException) -> None:
        if self in self.open_runs:
            self.context.note_failure(error)
        elif self.out and not isinstance(error, UsageError | AlreadyRunningError):
            with suppress(OSError, UsageError):
                places = self.places(self.out)
                if records := history.record_files(places):  # else this OUT may be a slip
                    history.save_record(places, history.new_record(places, self.keep).failed(error))
                    for old in records[history.KEPT_RECORDS :]:
                        old.delete()

    def standing_version(self, run: Run) -> Version | None:
        """The published version, if it is whole and this run has no reason to replace it."""
        version = published_version(run.places)
        stands = version and (version.fingerprint == run.fingerprint() or run.is_withdrawn())
        return version if version and stands and version.is_intact(run.places) else None

    def checked_version(self, run: Run) -> Version:
        version = publication.draft_version(run)
        self._spare_the_sources(run, version)
        if not self.accept:
            check_version(version, run.published or self._earlier_version(), self.max_fall)
        return version

    def _earlier_version(self) -> Version | None:
        """Where each date has an OUT of its own, that of the latest date before this one."""
        day = self.date or yesterday()
        days = nights_before(day) if is_dated(self.out) else []
        versions = (published_version(self.places(on_day(self.out, each))) for each in days[::-1])
        return next(filter(None, versions), None)

    def _spare_the_sources(self, run: Run, version: Version) -> None:
        results = {(run.places.out / name).resolved() for name in version.results}
        for source in run.sources.values():
            for file in source.files:
                if locate(file.url).resolved() in results:
                    raise UsageError(f"The result would replace {file.url}. Choose another --out.")
