"""Working with the central scheduler, luigid, when one is named."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import luigi
from luigi.interface import _WorkerSchedulerFactory, core
from luigi.rpc import RPCError
from luigi.task_status import DONE
from luigi.worker import Worker

from mr.errors import RunError
from tasks.base import OwnTask, as_status

_ADDRESS_OPTIONS = ("scheduler_url", "scheduler_host", "scheduler_port")


def scheduler_choice(overrides: dict[str, Any], own_url: str) -> dict[str, Any]:
    """The central scheduler if one is named, else none. A flag wins over any config file."""
    command = luigi.cmdline_parser.CmdlineParser.get_instance()
    config = luigi.configuration.get_config()

    def asked(name: str) -> bool:
        return name in overrides or bool(command and getattr(command.known_args, f"core_{name}"))

    if asked("local_scheduler"):
        return {}
    if any(map(asked, _ADDRESS_OPTIONS)):
        return {"local_scheduler": False}
    if own_url:
        return {"local_scheduler": False, "scheduler_url": own_url}
    spellings = [prefix + name for name in _ADDRESS_OPTIONS for prefix in ("", "default_")]
    return {} if any(config.has_option("core", n) for n in spellings) else {"local_scheduler": True}


@contextmanager
def explaining(overrides: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except RPCError:
        options = core(**overrides)
        url = options.scheduler_url or f"http://{options.scheduler_host}:{options.scheduler_port}"
        raise RunError(
            f"The scheduler at {url} does not answer. Start it, or run with --local-scheduler."
        ) from None


class Factory(_WorkerSchedulerFactory):  # type: ignore[misc]
    def create_worker(self, scheduler: Any, worker_processes: int, assistant: bool = False) -> Any:
        kind = _GraphShowingWorker if isinstance(scheduler, luigi.RemoteScheduler) else Worker
        return kind(scheduler=scheduler, worker_processes=worker_processes, assistant=assistant)


class _GraphShowingWorker(Worker):  # type: ignore[misc]
    """Luigi's worker reports nothing above a complete task. This one reports reused steps too."""

    def _add(self, task: luigi.Task, is_complete: Any) -> Iterator[luigi.Task]:
        reused = is_complete is True and isinstance(task, OwnTask)
        if reused:
            yield from task.deps()
        yield from super()._add(task, is_complete)
        if reused:
            status = as_status(f"Up to date.\n{task.status_text()}")
            self._scheduler.set_task_status_message(task.task_id, status)

    def _add_task(self, **report: Any) -> None:
        task = self._scheduled_tasks.get(report["task_id"])
        if isinstance(task, OwnTask):
            report["family"] = task.label
            if report["status"] == DONE:
                report["deps"] = [other.task_id for other in task.deps()]
        super()._add_task(**report)
