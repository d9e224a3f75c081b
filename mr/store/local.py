"""The store on this machine's own or mounted disks."""

from __future__ import annotations

import fcntl
import os
import secrets
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, Self

import xxhash

from mr.errors import AlreadyRunningError, RunError
from mr.store.base import Entry, Lock, StorePath


class LocalPath(StorePath):
    def resolved(self) -> Self:
        return type(self)(os.path.realpath(self.url))

    def stat(self) -> Entry | None:
        try:
            status = os.stat(self.url)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        return Entry(self, status.st_size, f"{status.st_ino}-{status.st_ctime_ns}-{status.st_size}")

    def walk(self, skip: Callable[[str], bool] | None = None) -> Iterator[Entry]:
        try:
            children = list(os.scandir(self.url))
        except (FileNotFoundError, NotADirectoryError):
            return
        for child in children:
            if skip and skip(child.name):
                continue
            path = self / child.name
            if child.is_dir():
                leads_back = child.is_symlink() and self.resolved().within(path.resolved())
                if not leads_back:
                    yield from path.walk(skip)
            elif entry := path.stat():
                yield entry
            elif child.is_symlink() and not os.path.exists(child):
                raise FileNotFoundError(2, "The link leads to no file", path.url)

    def digest(self) -> str:
        status = os.stat(self.url)
        _outwait_clock_tick(status.st_ctime_ns)
        digest, buffer = xxhash.xxh3_128(), memoryview(bytearray(min(status.st_size + 1, 1 << 19)))
        with open(self.url, "rb", buffering=0) as file:
            while count := file.readinto(buffer):
                digest.update(buffer[:count])
        return digest.hexdigest()

    def open(self) -> BinaryIO:
        return open(self.url, "rb")

    def read_into(self, buffer: memoryview, start: int) -> int:
        with open(self.url, "rb") as file:
            file.seek(start)
            return file.readinto(buffer)

    @contextmanager
    def create(self, *, durable: bool = True) -> Iterator[BinaryIO]:
        folder = self._make_folder()
        draft = f"{folder}/.{self.name}.{secrets.token_hex(4)}.tmp"
        try:
            with open(draft, "xb") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            os.replace(draft, self.url)
            if durable:
                _sync(folder)
        except BaseException as error:
            with suppress(OSError):
                os.unlink(draft)
            if isinstance(error, OSError) and error.filename in (None, draft):
                error.filename = self.url
            raise

    def share_with(self, target: StorePath, *, durable: bool = False) -> None:
        if isinstance(target, LocalPath):
            folder = target._make_folder()
            if durable:
                _sync(self.url)
            with suppress(OSError):  # another disk, or one without hard links
                os.link(self.url, target.url)
                return _sync(folder) if durable else None
        return self.copy_to(target)

    def delete(self) -> None:
        with suppress(FileNotFoundError):
            if stat.S_ISDIR(os.lstat(self.url).st_mode):
                shutil.rmtree(self.url)
            else:
                os.unlink(self.url)

    def lock(self, holder: str) -> Lock:
        self._make_folder()
        return FileLock(self, holder)

    def _make_folder(self) -> str:
        folder = os.path.dirname(self.url)
        os.makedirs(folder, exist_ok=True)
        return folder


class FileLock(Lock):
    """An flock, which the kernel drops when its process dies."""

    def __init__(self, path: LocalPath, holder: str) -> None:
        self._path = path
        self._claim = f"{holder}\n{secrets.token_hex(8)}\n".encode()
        self._file = open(path.url, "a+b", buffering=0)  # noqa: SIM115
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
            other = path.read_bytes().decode(errors="replace").partition("\n")[0]
            raise AlreadyRunningError(f"{other or 'Another run'} holds the lock {path}.") from None
        self._file.truncate(0)
        self._file.write(self._claim)
        # A child that outlives a killed driver must not keep the lock alive.
        os.register_at_fork(after_in_child=self._file.close)

    def check(self) -> None:
        with suppress(FileNotFoundError), self._path.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                if file.read() == self._claim:
                    return
        raise RunError(f"This run no longer holds the lock {self._path}.")

    def release(self) -> None:
        self._file.close()


def _outwait_clock_tick(changed_ns: int) -> None:
    """A second write within one tick of the file system's clock would leave the same stamp."""
    tick = 2.0 if changed_ns % 10**9 == 0 else 0.02
    if (left := tick - (time.time_ns() - changed_ns) / 1e9) > 0:
        time.sleep(min(left, tick))


def _sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
