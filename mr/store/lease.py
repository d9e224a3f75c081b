"""A lock for stores that have none: a claim that its holder renews, and that expires.

Claims are numbered files in one folder, and the highest number holds the lock. A run takes over
by creating the next number, which the store lets only one run do. Ages come from the store's
clock, so the machines' own clocks do not matter.
"""

from __future__ import annotations

import json
import os
import secrets
import socket
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mr.errors import AlreadyRunningError, RunError
from mr.store.base import Lock

if TYPE_CHECKING:
    from mr.store.remote import RemotePath

TERM_SECONDS = 120.0
RENEWALS_PER_TERM = 6

# A child that is forked in mid-request would inherit whatever locks that request holds.
_renewing = threading.Lock()
os.register_at_fork(
    before=_renewing.acquire, after_in_parent=_renewing.release, after_in_child=_renewing.release
)


@dataclass(frozen=True)
class Claim:
    holder: str
    machine: str
    process: int
    token: str
    term: float
    released: bool = False

    def encoded(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    def abandoned(self) -> bool:
        return self.released or (
            self.machine == this_machine() and not process_exists(self.process)
        )


class Lease(Lock):
    def __init__(self, folder: RemotePath, holder: str) -> None:
        self._folder = folder
        self._claim = Claim(holder, this_machine(), os.getpid(), secrets.token_hex(8), TERM_SECONDS)
        self._number = self._take()
        self._released = threading.Event()
        self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)
        self._renewer.start()

    def check(self) -> None:
        # The last quarter of the term is left for whatever the caller does next.
        if not (
            self._is_ours(self._number)
            and not self._claim.abandoned()
            and self._file(self._number).age() < 0.75 * self._claim.term
        ):
            raise RunError(f"This run no longer holds the lock {self._folder}.")

    def release(self) -> None:
        self._released.set()
        self._renewer.join()
        with suppress(OSError):  # it expires by itself
            if self._is_ours(self._number):
                self._file(self._number).write_bytes(replace(self._claim, released=True).encoded())

    def _take(self) -> int:
        last = max(self._numbers(), default=0)
        self._refuse_if_held(last)
        self._file(last + 1).write_if_absent(self._claim.encoded())
        if not self._is_ours(last + 1):
            self._refuse_if_held(max(self._numbers(), default=0))
            raise AlreadyRunningError(f"Another run has just taken the lock {self._folder}.")
        try:
            self._refuse_if_held(last)  # a late holder may have renewed since we looked
        except AlreadyRunningError:
            self._file(last + 1).delete()
            raise
        for number in self._numbers():
            if number <= last:
                self._file(number).delete()
        return last + 1

    def _refuse_if_held(self, number: int) -> None:
        claim = self._read(number)
        with suppress(FileNotFoundError):
            if claim and not claim.abandoned() and self._file(number).age() <= claim.term:
                raise AlreadyRunningError(
                    f"{claim.holder} holds the lock {self._folder}. If that run has died, "
                    f"the lock frees itself within {claim.term:.0f} s."
                )

    def _keep_renewing(self) -> None:
        while not self._released.wait(self._claim.term / RENEWALS_PER_TERM):
            with _renewing, suppress(OSError):  # the next renewal may get through
                if not self._is_ours(self._number):
                    return
                self._file(self._number).write_bytes(self._claim.encoded())

    def _is_ours(self, number: int) -> bool:
        return max(self._numbers(), default=0) == number and self._read(number) == self._claim

    def _numbers(self) -> list[int]:
        return [int(entry.path.name) for entry in self._folder.walk(lambda n: not n.isdecimal())]

    def _file(self, number: int) -> RemotePath:
        return self._folder / str(number)

    def _read(self, number: int) -> Claim | None:
        """None for a claim that is gone or damaged: it holds nothing."""
        try:
            return Claim(**json.loads(self._file(number).read_bytes()))
        except (FileNotFoundError, TypeError, ValueError):
            return None


def this_machine() -> str:
    """Equal only where process ids mean the same: containers may share a host name."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{socket.gethostname()} {boot} {os.readlink('/proc/self/ns/pid')}"
    except OSError:
        return socket.gethostname()


def process_exists(process: int) -> bool:
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    except PermissionError:  # another user's
        pass
    return True
