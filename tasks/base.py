"""What all our Luigi tasks share: ids of their own in each run, and failures told plainly."""

import secrets
from contextlib import suppress
from typing import Any, ClassVar

import luigi
from luigi.rpc import RPCError

from mr.errors import RunError, describe
from tasks.config import refuse_unknown_options
from tasks.secrecy import without_passwords

EXPLAINED = (RunError, OSError, MemoryError)  # any other exception is a bug: it keeps its trace


class OwnTask(luigi.Task):  # type: ignore[misc]
    """A subclass defines `is_done` and `work` in place of Luigi's `complete` and `run`.

    Luigi prints a traceback for an error in `complete`. Here such an error makes the task fail
    when its turn comes, with its message and exit status, while other tasks go on.
    """

    caption = ""  # begins its error message, where one command runs several workflows

    _session: ClassVar[str] = secrets.token_hex(4)
    _refusals: ClassVar[dict[str, BaseException]] = {}

    @staticmethod
    def start_session() -> None:
        OwnTask._session = secrets.token_hex(4)
        OwnTask._refusals.clear()

    @property
    def task_id(self) -> str:
        """luigid remembers by id that a task is done or running, and would not rerun it.

        Our manifests and locks know better, so no two sessions share an id.
        """
        return f"{self._lasting_id}_{OwnTask._session}"

    @task_id.setter
    def task_id(self, value: str) -> None:
        self._lasting_id = value

    def __hash__(self) -> int:
        return hash(self._lasting_id)

    @classmethod
    def get_param_values(cls, params: Any, args: Any, kwargs: Any) -> Any:
        refuse_unknown_options(cls.get_task_family(), [name for name, _ in params])
        try:
            return super().get_param_values(params, args, kwargs)
        except ValueError as error:  # Luigi's wrapping of a wrong value in luigi.cfg
            raise error.__cause__ or error from None

    @property
    def label(self) -> str:
        """Its name in messages. A class that a workflow uses twice should tell the two apart."""
        return type(self).__name__

    def scheduler_url(self) -> str:
        """One that the task's own config names."""
        return ""

    def is_done(self) -> bool:
        raise NotImplementedError

    def work(self) -> None:
        raise NotImplementedError

    def status_text(self) -> str:
        """What the scheduler shows once it is done."""
        return ""

    def note_failure(self, error: BaseException) -> None:
        """Leave word for `alsoliked status`."""

    @property
    def refused(self) -> bool:
        return self.task_id in self._refusals

    def complete(self) -> bool:
        try:
            return not self.refused and self.is_done()
        except EXPLAINED as error:
            self._refusals[self.task_id] = error
            return False

    def deps(self) -> list[luigi.Task]:
        return [] if self.refused else list(super().deps())

    def run(self) -> None:
        if self.refused:
            raise self._refusals[self.task_id]
        self.work()
        self.tell_status(self.status_text())

    def on_failure(self, error: BaseException) -> str:
        """The text for the scheduler's page."""
        known = isinstance(error, EXPLAINED)
        return without_passwords(describe(error) if known else super().on_failure(error))

    def tell(self, callback: str, value: Any) -> None:
        """Luigi lends a running task these callbacks to its scheduler."""
        if report := getattr(self, callback, None):
            with suppress(RPCError):  # no reason to lose a job
                report(value)

    def tell_progress(self, share: float) -> None:
        self.tell("set_progress_percentage", round(100 * share))

    def tell_status(self, text: str) -> None:
        self.tell("set_status_message", as_status(text))


def as_status(text: str) -> str:
    """luigid's page shows a status first as text and then as HTML, so no escaping suits both."""
    return without_passwords(text).replace("<", "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}")
