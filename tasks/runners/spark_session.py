"""One Spark application for many steps, since starting one takes longer than most steps do."""

import json
import os
import tempfile
import threading
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, ClassVar, Self

from mrjob.spark.runner import SparkMRJobRunner
from mrjob.step import SparkScriptStep

import mr.cluster
from mr.errors import RunError

_APPLICATION = str(Path(mr.cluster.__file__).with_name("spark_application.py"))
_POLL_SECONDS, _SECONDS_TO_END = 0.02, 30


class SparkSession:
    """A process has at most one: a second could wait for ever for the cores of the first."""

    _current: ClassVar[Any] = None

    @classmethod
    def serving(cls, options: dict[str, Any], name: str, parent: Path) -> Self:
        """The running one if it has these mrjob options, or else a new one."""
        session: Self | None = cls._current
        if not session or session._needs != _needs(options) or session._outcome.done():
            cls.end()
            session = cls._current = cls(options, name, Path(tempfile.mkdtemp(dir=parent)))
        return session

    @classmethod
    def end(cls) -> None:
        session, cls._current = cls._current, None
        if session:
            os.close(session._calls)
            wait([session._outcome], _SECONDS_TO_END)

    def __init__(self, options: dict[str, Any], name: str, folder: Path) -> None:
        self._needs, self._folder = _needs(options), folder
        self._outcome: Future[None] = Future()
        step = SparkScriptStep(_APPLICATION, args=[str(folder), name]).description(0)
        own = {"steps": [step], "spark_tmp_dir": str(folder), "local_tmp_dir": str(folder)}
        runner = SparkMRJobRunner(**options | own)
        os.mkfifo(folder / "calls")
        self._calls = os.open(folder / "calls", os.O_RDWR)  # so as not to wait for a reader
        threading.Thread(target=self._submit, args=(runner,), daemon=True).start()

    def _submit(self, runner: SparkMRJobRunner) -> None:
        try:
            self._outcome.set_result(runner.run())
        except Exception as error:
            self._outcome.set_exception(error)

    def answer(self, request: dict[str, Any]) -> Any:
        """The reply to a job. If that fails, the application ends with mrjob's exception."""
        reply = self._folder / "reply.json"
        reply.unlink(missing_ok=True)
        (self._folder / "request.json").write_text(json.dumps(request))
        os.write(self._calls, b"\n")
        while not reply.exists():
            if wait([self._outcome], _POLL_SECONDS).done:
                self._outcome.result()
                raise RunError("The Spark application ended before its job did.")
        return json.loads(reply.read_text())


def _needs(options: dict[str, Any]) -> dict[str, Any]:
    """Each workflow packs the same code in a folder of its own, which is no reason to restart."""
    return options | {"py_files": [Path(file).parts[-2:] for file in options["py_files"]]}
