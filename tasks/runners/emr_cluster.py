"""The one EMR cluster of a run: started by the first stale step, and ended by the driver."""

from __future__ import annotations

import fcntl
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ClassVar

from mr.errors import RunError
from tasks.runners.signals import signals_deferred


class SharedCluster:
    """Luigi forks a worker for each step, so the cluster's id is kept in a file, under a lock.

    All workflows that a driver has open use the same cluster, and the last to close ends it.
    """

    _open: ClassVar[dict[int, SharedCluster]] = {}  # by the driver's process id

    def __init__(self) -> None:
        descriptor, self._path = tempfile.mkstemp(prefix="alsoliked-cluster-")
        os.close(descriptor)
        self._driver, self._users = os.getpid(), 0

    @classmethod
    def join(cls) -> SharedCluster:
        if os.getpid() not in cls._open:
            cls._open[os.getpid()] = cls()
        cls._open[os.getpid()]._users += 1
        return cls._open[os.getpid()]

    def id(self, create: Callable[[], str]) -> str:
        # No signal may come between starting a cluster and writing down its id.
        with self._locked() as record, signals_deferred():
            if not os.pread(record, 100, 0):
                os.write(record, create().encode())
            return os.pread(record, 100, 0).decode()

    def leave(self, terminate: Callable[[str], None]) -> None:
        self._users -= 1
        if self._users:
            return
        del self._open[self._driver]
        with signals_deferred(), self._locked() as record:
            os.unlink(self._path)
            if cluster_id := os.pread(record, 100, 0).decode():
                terminate(cluster_id)

    @contextmanager
    def _locked(self) -> Iterator[int]:
        with open(self._path, "r+b") as record:
            fcntl.flock(record, fcntl.LOCK_EX)
            if not os.path.exists(self._path):
                raise RunError("The run is over, so no cluster was started.")
            yield record.fileno()
