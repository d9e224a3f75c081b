"""One run of one workflow: its lock, its snapshot of the sources, and its steps."""

from __future__ import annotations

import pkgutil
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from mr.errors import RunError, describe
from mr.records import Piece, Source
from tasks import console, history, pruning
from tasks.dates import Window, is_dated
from tasks.rejects import FileAccount, accounts_of, keep_rejects
from tasks.runners import RUNNERS
from tasks.runners.base import Runner, RunnerOptions
from tasks.sources import snapshot
from tasks.state import Places, load_table, save_table, short_hash, take_lock
from tasks.versions import read_pointer

if TYPE_CHECKING:
    from tasks.step import Step


class Run:
    """Opened and closed on the driver. Luigi's forked workers see a copy.

    One that is only surveyed, for a plan, takes no lock and writes nothing.
    """

    def __init__(
        self,
        places: Places,
        addresses: Mapping[str, str],
        window: Window,
        *,
        max_rejects: float,
        accept: bool,
        keep: int,
        caption: str,
    ) -> None:
        self.record = history.new_record(places, keep)
        self.id, self.started = self.record.id, time.monotonic()
        self.places, self.max_rejects, self.accept = places, max_rejects, accept
        self.date = str(window.last) if is_dated(addresses["source"]) else None
        self.days, self.caption = window.days, caption
        self.steps: dict[str, Step] = {}  # by fingerprint, upstream ones first
        self.last_steps: list[Step] = []
        self._listed = window.list_sources(addresses, places)

    def survey(self) -> None:
        self.published, self.hold = read_pointer(self.places)
        self._known = load_table(self.places.state / "digests.json")
        self.sources: dict[str, Source] = snapshot(self._listed, self._known)

    def open(self, runner: str, options: RunnerOptions) -> None:
        with ExitStack() as held:
            self.lock = take_lock(self.places, "Another run")
            held.callback(self.lock.release)
            last = next(history.recent_runs(self.places), None)
            if last and last.exit_status is None and last.scratch == self.record.scratch:
                self._prune(last.steps)  # it was killed, perhaps with the disk full of its attempt
            self.runner: Runner = pkgutil.resolve_name(RUNNERS[runner])(options)
            held.callback(self.runner.close)
            self.survey()
            held.pop_all()

    def begin(self) -> None:
        """The steps are known now."""
        self.record = replace(self.record, steps=[step.place for step in self.steps.values()])
        history.save_record(self.places, self.record)
        seen = {f.url: [f.stamp, f.digest] for s in self.sources.values() for f in s.files}
        if seen != self._known:
            save_table(self.places.state / "digests.json", seen)

    def fingerprint(self) -> str:
        return short_hash(sorted(self.steps))

    def results(self) -> dict[str, Piece]:
        parts = [part for step in self.steps.values() for part in step.manifest().of_kind("result")]
        return {name: piece for part in parts for name, piece in part.pieces.items()}

    def counters(self) -> Counter[str]:
        """Where several steps have a counter of one name, the last step's."""
        manifests = [step.manifest() for step in self.steps.values()]
        return Counter({name: n for m in manifests for name, n in m.counters().items()})

    def accounts(self) -> dict[str, list[FileAccount]]:
        """By option, for the files that have been read so far."""
        return {
            source.option: accounts_of(source, step.manifest())
            for step in self.steps.values()
            if step.sources and not step.why_stale()
            for source in step.sources.values()
        }

    def is_withdrawn(self) -> bool:
        """Whether a rollback took back the very result that this run would publish."""
        return self.hold is not None and self.fingerprint() in self.hold.withdrawn

    def computed(self) -> list[str]:
        finished = [step for step in self.steps.values() if not step.why_stale()]
        return [step.label for step in finished if step.manifest().run == self.id]

    def note_failure(self, error: BaseException) -> None:
        """The first one counts."""
        self.record = history.stored_record(self.places, self.record)
        if self.record.exit_status is None:
            self.record = self.record.failed(error)
            history.save_record(self.places, self.record)

    def close(self, *, done: bool) -> None:
        with ExitStack() as closing:
            closing.callback(self.lock.release)
            closing.callback(self._finish, done)
            closing.callback(self.runner.close)
            self.record = history.stored_record(self.places, self.record)
            self.record = replace(self.record, ran=self.computed())
            for option, accounts in self.accounts().items():
                keep_rejects(self.places, option, accounts)

    def _finish(self, done: bool) -> None:
        record = self.record
        if record.exit_status is None:
            unfinished = RunError("The run stopped before it was done.")
            record = replace(record, exit_status=0) if done else record.failed(unfinished)
        warning = self._prune(record.steps) if record.steps else ""
        seconds = round(time.monotonic() - self.started, 3)
        record = replace(record, seconds=seconds, message=record.message or warning)
        history.save_record(self.places, record)

    def _prune(self, needed_steps: list[str]) -> str:
        """Returns a warning if that fails, which is no reason to fail the run."""
        try:
            pruning.prune(self.places, needed_steps, self.record.keep, self.lock)
        except (OSError, RunError) as error:
            console.say(warning := f"Old files were not pruned. {describe(error)}")
            return warning
        return ""
