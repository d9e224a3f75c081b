"""The base of all named workflows: the root task, which publishes what its steps made."""

from __future__ import annotations

from collections import Counter
from typing import ClassVar

import luigi

from mr.errors import UsageError
from mr.store import locate
from tasks import publication
from tasks.checks import check_version
from tasks.parameters import Choice, Count, Option, Share, Size
from tasks.run import Run
from tasks.runners import RUNNERS
from tasks.runners.base import RunnerOptions
from tasks.state import Places
from tasks.step import ManifestTarget, Step
from tasks.versions import Version, published_version


class WorkflowTask(luigi.Task):  # type: ignore[misc]
    source = Option("", "the input: a file, a folder, a glob, or a public data set's name")
    out = Option("", "the folder for results")
    scratch = Option("", "a folder for intermediate outputs, if not in OUT", significant=False)
    runner = Choice(RUNNERS, "inline", "where jobs run", significant=False)
    memory = Size(None, "the budget, such as 2G; by default half the machine's", significant=False)
    tasks = Count(None, "cut each job into at least about this many tasks", significant=False)
    max_rejects = Share(0.01, "fail if more of a file's lines are malformed", significant=False)
    max_fall = Share(0.3, "hold a result back if rows or lists fall by more", significant=False)
    accept = luigi.BoolParameter(
        significant=False, positional=False, description="publish despite the checks"
    )

    file_options: ClassVar[tuple[str, ...]] = ("source",)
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

    @property
    def context(self) -> Run:
        """The run, which the first question from Luigi opens."""
        if self not in self.open_runs:
            out, addresses = self.addresses()
            if locate(out).stat():
                raise UsageError(f"--out {out} is a file, and must be a folder.")
            scratch = locate(self.scratch) if self.scratch else None
            places = Places(locate(out), self.task_family, scratch)
            options = RunnerOptions(places, self.memory, self.tasks, self.luigi_workers)
            run = self.open_runs[self] = Run(
                addresses, self.runner, options, max_rejects=self.max_rejects, accept=self.accept
            )
            run.last_steps = self.pipeline(run)
        return self.open_runs[self]

    def requires(self) -> list[Step]:
        return self.context.last_steps

    def output(self) -> ManifestTarget:
        return ManifestTarget(self.context.places.pointer)

    def complete(self) -> bool:
        if not all(step.complete() for step in self.requires()):
            return False
        version = self._published_result()
        return version is not None and not publication.stale_copies(self.context.places, version)

    def run(self) -> None:
        run, version = self.context, self._published_result()
        if version is None:
            version = publication.draft_version(run)
            self._spare_the_sources(version)
            if not self.accept:
                check_version(version, run.published, self.max_fall)
            publication.store_version(run, version)
            publication.move_pointer(run.places, version, run.lock)
        publication.refresh_copies(run.places, version, run.lock)

    def _published_result(self) -> Version | None:
        """The published version, if it is whole and is what this run would publish."""
        places = self.context.places
        version = published_version(places)
        same = version is not None and version.fingerprint == self.context.fingerprint()
        return version if version and same and version.is_intact(places) else None

    def _spare_the_sources(self, version: Version) -> None:
        run = self.context
        results = {(run.places.out / name).resolved() for name in version.results}
        for source in run.sources.values():
            for file in source.files:
                if locate(file.url).resolved() in results:
                    raise UsageError(f"The result would replace {file.url}. Choose another --out.")
