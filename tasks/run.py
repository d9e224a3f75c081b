"""One run of one workflow: its lock, its snapshot of the sources, and its steps."""

from __future__ import annotations

import getpass
import os
import pkgutil
import secrets
import socket
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from mr.records import Piece, Source
from tasks.rejects import FileAccount, accounts_of, keep_rejects
from tasks.runners import RUNNERS
from tasks.runners.base import Runner, RunnerOptions
from tasks.sources import list_sources, snapshot
from tasks.state import load_table, save_table, short_hash
from tasks.versions import Version, published_version

if TYPE_CHECKING:
    from tasks.step import Step


class Run:
    """Opened and closed on the driver. Luigi's forked workers see a copy."""

    def __init__(
        self,
        addresses: Mapping[str, str],
        runner: str,
        options: RunnerOptions,
        *,
        max_rejects: float,
        accept: bool,
    ) -> None:
        self.id = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{secrets.token_hex(3)}"
        self.started = time.monotonic()
        self.places, self.max_rejects, self.accept = options.places, max_rejects, accept
        self.steps: dict[str, Step] = {}  # by fingerprint, upstream ones first
        self.last_steps: list[Step] = []
        listed = list_sources(addresses, self.places)
        with ExitStack() as held:
            self.lock = (self.places.state / "lock").lock(_this_process())
            held.callback(self.lock.release)
            self.runner: Runner = pkgutil.resolve_name(RUNNERS[runner])(options)
            held.callback(self.runner.close)
            self.published: Version | None = published_version(self.places)
            known = load_table(self.places.state / "digests.json")
            self.sources: dict[str, Source] = snapshot(listed, known)
            seen = {f.url: [f.stamp, f.digest] for s in self.sources.values() for f in s.files}
            if seen != known:
                save_table(self.places.state / "digests.json", seen)
            self._held = held.pop_all()

    def fingerprint(self) -> str:
        return short_hash(sorted(self.steps))

    def results(self) -> dict[str, Piece]:
        parts = [part for step in self.steps.values() for part in step.manifest().of_kind("result")]
        return {name: piece for part in parts for name, piece in part.pieces.items()}

    def counters(self) -> Counter[str]:
        """Where several steps have a counter of one name, the last step's."""
        manifests = [step.manifest() for step in self.steps.values()]
        return Counter({name: n for m in manifests for name, n in m.counters().items()})

    def accounts(self) -> dict[str, list[FileAccount]]:
        """By option, for the files that have been read so far."""
        return {
            source.option: accounts_of(source, step.manifest())
            for step in self.steps.values()
            if step.sources and not step.why_stale()
            for source in step.sources.values()
        }

    def close(self) -> None:
        with self._held:
            for option, accounts in self.accounts().items():
                keep_rejects(self.places, option, accounts)


def _this_process() -> str:
    user = f"uid {os.getuid()}"
    with suppress(KeyError, OSError):
        user = getpass.getuser()
    since = time.strftime("%Y-%m-%d %H:%M:%S")
    return f"Another run (process {os.getpid()} of {user} on {socket.gethostname()}, since {since})"
