"""What every store provides.

A store reports faults as OSError (FileNotFoundError, PermissionError, ...) with the address in
`filename`. Paths may be used from several threads, and after a fork.
"""

from __future__ import annotations

import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import BinaryIO, Self

COPY_BYTES = 8 << 20


@dataclass(frozen=True)
class Entry:
    """A file as it was when listed. `stamp` changes whenever its content may have."""

    path: StorePath
    size: int
    stamp: str


class Lock(ABC):
    """Held by the process that took it until it is released or that process dies."""

    @abstractmethod
    def check(self) -> None:
        """Raise RunError unless the lock is still ours. Works in a forked child too."""

    @abstractmethod
    def release(self) -> None: ...


@dataclass(frozen=True, order=True)
class StorePath(ABC):
    """The absolute address of a file or folder. Folders come and go with their files."""

    url: str

    def __str__(self) -> str:
        return self.url

    def __truediv__(self, relative: str) -> Self:
        return replace(self, url=f"{self.url.rstrip('/')}/{relative}")

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    def below(self, folder: StorePath) -> str | None:
        """This path relative to `folder`, or None if it is not inside it."""
        prefix = f"{folder.url.rstrip('/')}/"
        return self.url.removeprefix(prefix) if self.url.startswith(prefix) else None

    def within(self, folder: StorePath) -> bool:
        return self == folder or self.below(folder) is not None

    def resolved(self) -> Self:
        """The one spelling of this address, with links followed."""
        return self

    @abstractmethod
    def stat(self) -> Entry | None:
        """None if there is no such file; a folder is not a file."""

    @abstractmethod
    def walk(self, skip: Callable[[str], bool] | None = None) -> Iterator[Entry]:
        """All files below this folder, in any order; none if it is missing or a file.

        Files and folders whose own name satisfies `skip` are left out.
        """

    @abstractmethod
    def digest(self) -> str:
        """Equal for equal content. Remote stores answer without a download."""

    @abstractmethod
    def open(self) -> BinaryIO:
        """A seekable reader."""

    @abstractmethod
    def read_into(self, buffer: memoryview, start: int) -> int:
        """Fill `buffer` from byte `start` on. Returns the count, short only at the file's end."""

    @abstractmethod
    def create(self, *, durable: bool = True) -> AbstractContextManager[BinaryIO]:
        """A writer whose file appears whole when the block ends, or not at all if it fails.

        Until then, readers see the file that it replaces. A file that can be rebuilt need not be
        `durable`, which is to say safe from a power cut.
        """

    @abstractmethod
    def delete(self) -> None:
        """Remove this file, or this folder with all in it. A missing one is no error."""

    @abstractmethod
    def lock(self, holder: str) -> Lock:
        """Take the lock of this name, or raise AlreadyRunningError that names its `holder`."""

    def read_bytes(self) -> bytes:
        with self.open() as file:
            return file.read()

    def write_bytes(self, content: bytes) -> None:
        with self.create() as file:
            file.write(content)

    def copy_to(self, target: StorePath) -> None:
        """Replace `target`, on any store, atomically."""
        with self.open() as source, target.create() as file:
            shutil.copyfileobj(source, file, COPY_BYTES)

    def share_with(self, target: StorePath, *, durable: bool = False) -> None:
        """A copy of a file that never changes, so that the two may share their bytes."""
        self.copy_to(target)
