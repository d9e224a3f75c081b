"""Listening to what mrjob relays from Spark, Hadoop and EMR, little of which a user needs."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tasks import console

_LINK = re.compile(r"The url to track the job: (\S+)")
_FAULT = re.compile(
    r"^(?:\S*(?:Error|Exception)\b|Exception in thread |Job \S+ failed with state ).*", re.MULTILINE
)
_NO_CAUSE = re.compile(r"Py4JJavaError|Job not successful|Streaming Command Failed")
_REASONS_TO_WAIT = {
    "has not accepted any resources": "Waiting for a Spark worker with free cores and memory.",
    "Retrying connect to server": "Waiting for a Hadoop daemon that does not answer.",
    "PENDING (cluster is STARTING": "Waiting for the cluster to start, which takes some minutes.",
}
_LONGEST_CAUSE = 400


class EngineLog(logging.Handler):
    def __init__(self, link: Callable[[str], None], heard: Callable[[str], None]) -> None:
        super().__init__()
        self._link, self._heard = link, heard
        self._untold = dict(_REASONS_TO_WAIT)
        self._errors: list[str] = []
        self.lines: list[str] = []

    @contextmanager
    def listening(self) -> Iterator[None]:
        logger = logging.getLogger("mrjob")
        level, propagate = logger.level, logger.propagate
        logger.setLevel(logging.INFO)  # below that, mrjob logs the environment with its secrets
        logger.propagate = False
        logger.addHandler(self)
        try:
            yield
        finally:
            logger.removeHandler(self)
            logger.setLevel(level)
            logger.propagate = propagate

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage().strip()
        self.lines.append(message)
        self._heard(message)
        self._errors += _FAULT.findall(message)
        if record.levelno >= logging.ERROR:
            self._errors.append(message.partition("\n")[0])
        if link := _LINK.search(message):
            self._link(link[1])
        for sign in [sign for sign in self._untold if sign in message]:
            console.say(self._untold.pop(sign))

    def probable_cause(self) -> str:
        causes = [error for error in self._errors if error and not _NO_CAUSE.search(error)]
        return (causes or self.lines[-1:] or [""])[0][:_LONGEST_CAUSE].rstrip(". ")
