"""What happens around Luigi's scheduling of a run, under the plain `luigi` command too.

Luigi has no event for the start or the end of a run, and no exit status by kind of failure. So
`install` wraps the two functions that its command and `luigi.build` go through.
"""

import atexit
import functools
import gc
import io
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import TracebackType
from typing import Any

import luigi
from luigi import interface
from luigi.cmdline_parser import CmdlineParser
from luigi.rpc import RPCError
from luigi.task_register import Register, TaskClassException

from mr.errors import RunError, UsageError, describe
from tasks import config, console, scheduler
from tasks.base import EXPLAINED, OwnTask
from tasks.summary import summary
from tasks.workflow_task import WorkflowTask

_schedule_and_run, _run_command = interface._schedule_and_run, interface._run
_build_parser = CmdlineParser._build_parser

# The exit status of the latest run's first failure, shared with Luigi's forked workers.
_exit_status = multiprocessing.RawValue("i", 0)


@functools.cache
def install() -> None:
    config.load_defaults()
    interface._schedule_and_run, interface._run = _drive, _drive_command
    CmdlineParser._build_parser = staticmethod(
        lambda root_task=None, help_all=False: _parser(root_task, help_all, len(Register._reg))
    )
    logging.getLogger("luigi-interface").addFilter(_is_unexplained)
    OwnTask.event_handler(luigi.Event.FAILURE)(_task_failed)
    for event in (luigi.Event.PROCESS_FAILURE, luigi.Event.TIMEOUT):
        OwnTask.event_handler(event)(lambda task, text: _task_failed(task, RunError(text)))
    sys.excepthook = _explaining_unknown_names(sys.excepthook)


def exit_status() -> int:
    return int(_exit_status.value)


@functools.cache
def _parser(root_task: str | None, help_all: bool, task_classes: int) -> Any:
    """Luigi would build it nine times for a command, each time with all workflows' options."""
    return _build_parser(root_task, help_all)


def _drive_command(*args: Any, **kwargs: Any) -> Any:
    # Imports make many objects and no garbage. Looking for it, now and at exit, costs 0.2 s.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # mrjob imports distutils, for which setuptools would load all of itself: another 0.1 s.
    if sys.version_info < (3, 12) and (shim := sys.modules.get("_distutils_hack")):
        shim.remove_shim()
    if isinstance(sys.stdout, io.TextIOWrapper):  # the summary quotes the source, in any locale
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        result = _run_command(*args, **kwargs)
    except EXPLAINED as error:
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
    OwnTask.start_session()
    overrides = dict(override_defaults or {})
    ours = [task for task in tasks if isinstance(task, OwnTask)]
    if ours:
        overrides["no_lock"] = True  # Luigi locks a command line; we lock the output
        overrides |= scheduler.scheduler_choice(overrides, ours[0].scheduler_url())
    WorkflowTask.luigi_workers = max(interface.core(**overrides).workers, 1)
    factory, done = worker_scheduler_factory or scheduler.Factory(), set()
    try:
        with _sigterm_interrupts() if ours else ExitStack(), scheduler.explaining(overrides):
            result = _schedule_and_run(tasks, factory, overrides)
        for task, run in WorkflowTask.open_runs.items():
            if not task.refused and task.is_done():
                done.add(task)
                print(summary(run, task.figures(run.counters())), flush=True)
        return result
    except BaseException as error:
        for run in WorkflowTask.open_runs.values():
            run.note_failure(error)
        raise
    finally:
        with ExitStack() as closing:
            while WorkflowTask.open_runs:
                task, run = WorkflowTask.open_runs.popitem()
                closing.callback(run.close, done=task in done)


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


def _task_failed(task: OwnTask, error: BaseException) -> None:
    _report(error, task.caption)
    task.note_failure(error)


def _report(error: BaseException, caption: str = "") -> None:
    _exit_status.value = exit_status() or getattr(error, "exit_status", 1)
    if isinstance(error, EXPLAINED):
        console.complain(caption + describe(error))


def _is_unexplained(record: logging.LogRecord) -> bool:
    """Drops Luigi's traceback for a failure of our tasks that `_report` has a message for."""
    ours = any(isinstance(arg, OwnTask) for arg in record.args or ())
    return not (ours and record.exc_info and isinstance(record.exc_info[1], (*EXPLAINED, RPCError)))


def _explaining_unknown_names(fallback: Callable[..., Any]) -> Callable[..., Any]:
    """Luigi looks up the workflow's name before it calls anything that can be wrapped."""

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, TaskClassException | UsageError):
            console.complain(" ".join(str(error).split()))
            sys.exit(UsageError.exit_status)
        fallback(kind, error, trace)

    return hook
