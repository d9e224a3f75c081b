"""What the stores across a network share: ranged reading, spooled writing, retries and locks."""

from __future__ import annotations

import errno
import io
import os
import random
import tempfile
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TypeVar

from mr.store.base import Entry, Lock, StorePath
from mr.store.lease import Lease

T = TypeVar("T")

READ_AHEAD_BYTES = 4 << 20
ATTEMPTS = 6
FIRST_PAUSE_SECONDS = 0.25


class TransientError(ConnectionError):
    """A fault that may be gone when the request is sent again."""


def retried(request: Callable[[], T]) -> T:
    """Call `request`, which must be safe to repeat, until it gets past transient faults."""
    for attempt in range(ATTEMPTS - 1):
        try:
            return request()
        except TransientError:
            time.sleep(FIRST_PAUSE_SECONDS * 2**attempt * random.uniform(0.5, 1))
    return request()


class RemotePath(StorePath):
    """An address of the form scheme://authority/key."""

    @property
    def authority(self) -> str:
        return self.url.split("/", 3)[2]

    @property
    def key(self) -> str:
        return "".join(self.url.split("/", 3)[3:])

    @abstractmethod
    def read_range(self, buffer: memoryview, start: int, stamp: str | None) -> int:
        """Like `read_into`. With a `stamp`, it fails if the file has been replaced since."""

    @abstractmethod
    def upload(self, content: BinaryIO) -> None:
        """Replace this file atomically."""

    @abstractmethod
    def write_if_absent(self, content: bytes) -> None:
        """Of several writers only the first has any effect."""

    @abstractmethod
    def age(self) -> float:
        """Seconds since this file was written, by the store's clock alone."""

    def read_into(self, buffer: memoryview, start: int) -> int:
        return self.read_range(buffer.cast("B"), start, None) if buffer.nbytes else 0

    def open(self) -> BinaryIO:
        entry = self.stat()
        if entry is None:
            raise self.missing()
        return io.BufferedReader(_RangeReader(self, entry), READ_AHEAD_BYTES)

    @contextmanager
    def create(self, *, durable: bool = True) -> Iterator[BinaryIO]:
        # The content waits on disk, so that a failed upload can be sent again.
        with tempfile.TemporaryFile() as spool:
            with open(spool.fileno(), "wb", closefd=False) as file:
                yield file
            spool.seek(0)
            self.upload(spool)

    def write_bytes(self, content: bytes) -> None:
        self.upload(io.BytesIO(content))

    def lock(self, holder: str) -> Lock:
        return Lease(self, holder)

    def missing(self) -> OSError:
        return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), self.url)

    def replaced(self) -> OSError:
        return OSError(errno.ESTALE, "The file changed while it was being read", self.url)


class _RangeReader(io.RawIOBase):
    """Reads the file as it was when opened, never a mixture of two versions."""

    def __init__(self, path: RemotePath, entry: Entry) -> None:
        self._path, self._entry, self._position = path, entry, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._entry.size}
        if origins[whence] + offset < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL), self._path.url)
        self._position = origins[whence] + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        wanted = memoryview(buffer).cast("B")[: self._remaining()]
        count = self._path.read_range(wanted, self._position, self._entry.stamp) if wanted else 0
        self._position += count
        return count

    def readall(self) -> bytes:
        content = bytearray(self._remaining())
        return bytes(memoryview(content)[: self.readinto(content)])

    def _remaining(self) -> int:
        return max(self._entry.size - self._position, 0)
