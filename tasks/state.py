"""Where a workflow keeps its state in OUT, and the reading of stored records."""

import getpass
import json
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import xxhash

from mr.errors import RunError
from mr.records import FORMAT_VERSION, from_json, to_json
from mr.store import Lock, StorePath

STATE_FOLDER = "_alsoliked"
REJECTS_FOLDER = "rejects"


@dataclass(frozen=True)
class Places:
    out: StorePath
    workflow: str
    scratch: StorePath | None = None

    @property
    def state(self) -> StorePath:
        return self.out / STATE_FOLDER / self.workflow

    @property
    def steps(self) -> StorePath:
        if self.scratch is None:
            return self.state / "steps"
        # Each OUT has its own lock, so two of them must not share steps.
        return (
            self.scratch / STATE_FOLDER / f"{self.workflow}-{short_hash(self.out.resolved().url)}"
        )

    @property
    def versions(self) -> StorePath:
        return self.state / "versions"

    @property
    def pointer(self) -> StorePath:
        return self.state / "current.json"

    @property
    def copies(self) -> StorePath:
        """Lists the flat files that we wrote in OUT, each with its version and stamp."""
        return self.state / "copies.json"

    @property
    def runs(self) -> StorePath:
        return self.state / "runs"

    @property
    def rejects(self) -> StorePath:
        return self.out / REJECTS_FOLDER / self.workflow


def take_lock(places: Places, purpose: str) -> Lock:
    """`purpose` begins the message that others get while it is held."""
    user = f"uid {os.getuid()}"
    with suppress(KeyError, OSError):
        user = getpass.getuser()
    process = f"process {os.getpid()} of {user} on {socket.gethostname()}"
    since = time.strftime("%Y-%m-%d %H:%M:%S")
    return (places.state / "lock").lock(f"{purpose} ({process}, since {since})")


@contextmanager
def locked(places: Places, purpose: str) -> Iterator[Lock]:
    lock = take_lock(places, purpose)
    try:
        yield lock
    finally:
        lock.release()


def short_hash(value: Any) -> str:
    return xxhash.xxh3_128_hexdigest(to_json(value).encode())[:20]


def load(path: StorePath) -> Any:
    """None if the record is missing or damaged, which makes it something to rebuild."""
    try:
        content = path.read_bytes()
        stored_format = json.loads(content)["format"]
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None
    if stored_format > FORMAT_VERSION:
        raise RunError(
            f"{path} has format {stored_format}, and this release of alsoliked reads up to "
            f"{FORMAT_VERSION}. Upgrade it, or choose another --out."
        )
    return from_json(content)


def save(path: StorePath, value: Any) -> None:
    path.write_bytes(to_json(value).encode())


def load_table(path: StorePath) -> dict[str, Any]:
    return dict((load(path) or {}).get("entries", []))


def save_table(path: StorePath, table: dict[str, Any]) -> None:
    save(path, {"format": FORMAT_VERSION, "entries": list(table.items())})
