"""Nightly: the workflows of one config file for one date, and their exports."""

import time
from datetime import date

import luigi

from mr.errors import MissingInputError
from tasks import console
from tasks.base import EXPLAINED, OwnTask
from tasks.config import unknown
from tasks.dates import Day, is_dated, nights_before, yesterday
from tasks.history import record_files
from tasks.parameters import Option
from tasks.versions import published_version
from tasks.workflow_task import WorkflowTask
from workflow.export import Export
from workflow.nightly_config import Entry, read_config

POLL_SECONDS = 30.0


class Nightly(OwnTask):
    """Each workflow goes on whatever becomes of the others."""

    date = Day(None, "the day that {date} stands for; by default yesterday")
    config = Option("nightly.cfg", "the file that names the workflows")
    only = Option("", "run just this section of the file")
    accept = luigi.BoolParameter(
        significant=False, positional=False, description="publish despite the checks"
    )

    _scheduled: tuple[str, list[OwnTask]] = ("", [])  # for this task id

    def scheduler_url(self) -> str:
        return read_config(self.config).scheduler_url

    def program(self) -> list[tuple[WorkflowTask, list[Export]]]:
        """Missed nights first, then this one's workflows, each with its exports."""
        day, entries = self.date or yesterday(), self._entries()
        missed = [task for entry in entries for task in _missed_nights(entry, day)]
        tonight = [(entry, entry.task(day, accept=self.accept)) for entry in entries]
        return [(task, []) for task in missed] + [
            (task, [Export.after(task, url, entry.export_prefix) for url in entry.exports])
            for entry, task in tonight
        ]

    def requires(self) -> list[OwnTask]:
        if self._scheduled[0] != self.task_id:
            self._wait_for_input()
            tasks = [each for task, exports in self.program() for each in (task, *exports)]
            self._scheduled = self.task_id, tasks
        return self._scheduled[1]

    def is_done(self) -> bool:
        return all(task.complete() for task in self.requires())

    def work(self) -> None:
        pass

    def _entries(self) -> list[Entry]:
        entries = {entry.name: entry for entry in read_config(self.config).entries}
        if self.only and self.only not in entries:
            raise unknown(f"{self.config} has no section", self.only, entries)
        return [entries[self.only]] if self.only else list(entries.values())

    def _wait_for_input(self) -> None:
        deadline = time.monotonic() + read_config(self.config).wait_seconds
        for entry in self._entries():
            task, told = entry.task(self.date or yesterday()), False
            while (left := deadline - time.monotonic()) > 0 and (absent := _absence(task)):
                if not told:
                    console.say(f"{task.caption}waiting up to {left:.0f} s. {absent}")
                told = True
                time.sleep(min(left, POLL_SECONDS))


def _missed_nights(entry: Entry, day: date) -> list[WorkflowTask]:
    """Where each date has an OUT of its own: those without a result since runs began.

    With one OUT for all dates, tonight's result replaces a missed night's, and its window of days
    takes in that night's files.
    """
    if not is_dated(entry.options["out"]):
        return []
    missed: dict[object, WorkflowTask] = {}
    begun = False
    for night in [*nights_before(day), day]:
        task = entry.task(night)
        places = task.places(task.out)
        begun = begun or bool(record_files(places))
        if night == day:
            missed.pop(places, None)  # as with one OUT for each month
        elif begun and published_version(places) is None:
            if absent := _absence(task):
                console.say(f"{task.caption}cannot catch up yet. {absent}")
            else:
                missed[places] = task
    return list(missed.values())


def _absence(task: WorkflowTask) -> MissingInputError | None:
    try:
        task.new_run()
    except EXPLAINED as error:  # any other fault is for the run itself to report
        return error if isinstance(error, MissingInputError) else None
    return None
