"""The export as a Luigi task."""

import sys
from typing import Any, Self

import luigi

from mr.errors import UsageError
from tasks import console, driver
from tasks.base import OwnTask
from tasks.database_url import Address
from tasks.parameters import Option
from tasks.published import Published, all_published
from tasks.workflow_task import WorkflowTask

driver.install()


class DatabaseUrl(Option):
    """Luigi only ever sees the URL without its password."""

    def convert(self, text: str) -> Address:
        address = Address.parse(text)
        if address.secrets:  # Luigi puts the command line into its e-mails
            sys.argv[:] = [word.replace(text, address.url) for word in sys.argv]
        return address

    def normalize(self, value: Any) -> Any:
        return self.parse(value) if isinstance(value, str) else value


class Export(OwnTask):
    """What OUT has published, into a database. It is complete while that holds the same version."""

    out = Option("", "the --out of a run")
    url = DatabaseUrl(None, "sqlite:///FILE, postgresql://... or mongodb://...")
    workflow = Option("", "export only this workflow's results")
    prefix = Option("", "put this before each table's name")
    replace = luigi.BoolParameter(
        significant=False, positional=False, description="replace tables that no export made"
    )

    upstream: WorkflowTask | None = None

    @classmethod
    def after(cls, task: WorkflowTask, url: str | Address, prefix: str = "") -> Self:
        """An export that first brings `task` up to date."""
        out = task.places(task.out).out.url
        export = cls(out=out, url=url, workflow=task.task_family, prefix=prefix)
        export.upstream, export.caption = task, task.caption
        return export

    def requires(self) -> list[luigi.Task]:
        return [self.upstream] if self.upstream else []

    def is_done(self) -> bool:
        from tasks.export import is_exported

        if not self.out or not self.url:
            raise UsageError("Export needs --out and --url.")
        if not all(task.complete() for task in self.deps()):
            return False
        return is_exported(self._results(), self.url, self.prefix)

    def work(self) -> None:
        from tasks.export import export

        self.tell_status(f"Exporting to {self.url}")
        with console.progress(self.label, f"to {self.url}", self.tell_progress) as advance:
            export(self._results(), self.url, self.prefix, replace=self.replace, advance=advance)
        self.tell_progress(1)

    def status_text(self) -> str:
        return "\n".join(f"{each.workflow}: {each.version.id}" for each in self._results())

    def note_failure(self, error: BaseException) -> None:
        if self.upstream:
            self.upstream.note_failure(error)

    def _results(self) -> list[Published]:
        return all_published(self.out, self.workflow or None)
