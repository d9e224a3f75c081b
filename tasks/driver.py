"""What happens around Luigi's scheduling of a run, under the plain `luigi` command too.

Luigi has no event for the start or the end of a run, and no exit status by kind of failure. So
`install` wraps the two functions that its command and `luigi.build` go through.
"""

import atexit
import configparser
import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import resources
from types import TracebackType
from typing import Any

import luigi
from luigi import interface
from luigi.task_register import TaskClassException

from mr.errors import RunError, UsageError, describe
from tasks import console
from tasks.step import Step
from tasks.summary import summary
from tasks.workflow_task import WorkflowTask

_EXPLAINED = (RunError, OSError, MemoryError)  # any other exception is a bug: it keeps its trace
_schedule_and_run, _run_command = interface._schedule_and_run, interface._run

# The exit status of the latest run's first failure, shared with Luigi's forked workers.
_exit_status = multiprocessing.RawValue("i", 0)


def install() -> None:
    _load_defaults()
    interface._schedule_and_run, interface._run = _drive, _drive_command
    logging.getLogger("luigi-interface").addFilter(_is_unexplained)
    for task_class in (Step, WorkflowTask):
        task_class.event_handler(luigi.Event.FAILURE)(lambda task, error: _report(error))
    sys.excepthook = _explaining_unknown_names(sys.excepthook)


def exit_status() -> int:
    return int(_exit_status.value)


def _load_defaults() -> None:
    """Luigi's own way to add a config file would let it override the user's."""
    config, defaults = luigi.configuration.get_config(), configparser.ConfigParser()
    defaults.read_string(resources.files("alsoliked_config").joinpath("luigi.cfg").read_text())
    for section in defaults.sections():
        for option, value in defaults.items(section):
            if not config.has_option(section, option):
                config.set(section, option, value)


def _drive_command(*args: Any, **kwargs: Any) -> Any:
    # Imports make many objects and no garbage. Looking for it, now and at exit, costs 0.2 s.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        result = _run_command(*args, **kwargs)
    except _EXPLAINED as error:
        _report(error)
        sys.exit(exit_status())
    except KeyboardInterrupt as interruption:
        console.complain("Interrupted. The next run goes on from the last finished step.")
        sys.exit(128 + (interruption.args[0] if interruption.args else signal.SIGINT))
    if exit_status():
        sys.exit(exit_status())
    return result


def _drive(
    tasks: list[Any], worker_scheduler_factory: Any = None, override_defaults: Any = None
) -> Any:
    _exit_status.value = 0
    overrides = dict(override_defaults or {})
    ours = [task for task in tasks if isinstance(task, WorkflowTask)]
    if ours:
        overrides["no_lock"] = True  # Luigi locks a command line; we lock the output
        if not _names_a_scheduler(overrides):
            overrides.setdefault("local_scheduler", True)
    WorkflowTask.luigi_workers = max(interface.core(**overrides).workers, 1)
    try:
        with _sigterm_interrupts() if ours else ExitStack():
            for task in ours:
                task.complete()  # here a fault can be told plainly; inside Luigi it is a traceback
            result = _schedule_and_run(tasks, worker_scheduler_factory, overrides)
        for task, run in WorkflowTask.open_runs.items():
            if task.complete():
                print(summary(run, task.figures(run.counters())), flush=True)
        return result
    finally:
        _close_runs()


def _close_runs() -> None:
    with ExitStack() as closing:
        while WorkflowTask.open_runs:
            closing.callback(WorkflowTask.open_runs.popitem()[1].close)


def _names_a_scheduler(overrides: dict[str, Any]) -> bool:
    command = luigi.cmdline_parser.CmdlineParser.get_instance()
    config = luigi.configuration.get_config()
    return any(
        name in overrides
        or (command and getattr(command.known_args, f"core_{name}"))
        or config.has_option("core", name)
        or config.has_option("core", f"default_{name}")
        for name in ("scheduler_url", "scheduler_host", "scheduler_port")
    )


@contextmanager
def _sigterm_interrupts() -> Iterator[None]:
    """A terminated run cleans up as after Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    driver = os.getpid()

    def interrupt(number: int, _: Any) -> None:
        if os.getpid() != driver:
            os._exit(128 + number)
        raise KeyboardInterrupt(number)

    before = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _report(error: BaseException) -> None:
    _exit_status.value = exit_status() or getattr(error, "exit_status", 1)
    if isinstance(error, _EXPLAINED):
        console.complain(describe(error))


def _is_unexplained(record: logging.LogRecord) -> bool:
    """Drops Luigi's traceback for a failure of our tasks that `_report` has a message for."""
    ours = any(isinstance(arg, Step | WorkflowTask) for arg in record.args or ())
    return not (ours and record.exc_info and isinstance(record.exc_info[1], _EXPLAINED))


def _explaining_unknown_names(fallback: Callable[..., Any]) -> Callable[..., Any]:
    """Luigi looks up the workflow's name before it calls anything that can be wrapped."""

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, TaskClassException):
            console.complain(" ".join(str(error).split()))
            sys.exit(UsageError.exit_status)
        fallback(kind, error, trace)

    return hook
