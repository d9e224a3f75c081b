"""The store on HDFS, for hdfs:// and webhdfs:// addresses."""

from __future__ import annotations

import errno
import io
import json
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from http.client import HTTPResponse, IncompleteRead
from typing import Any, BinaryIO

from mr.store import webhdfs
from mr.store.base import Entry
from mr.store.hadoop_config import DEFAULT_HTTP_PORT, web_addresses, with_port
from mr.store.remote import RemotePath, TransientError, retried

UNFINISHED_COPY = "._COPYING_"  # how `hadoop fs -put` names a file until it is whole


class HdfsPath(RemotePath):
    @property
    def namenodes(self) -> list[str]:
        if self.url.startswith("webhdfs://"):
            return [with_port(self.authority, DEFAULT_HTTP_PORT)]
        return web_addresses(self.authority)

    def stat(self) -> Entry | None:
        try:
            status = self._call("GET", "GETFILESTATUS")["FileStatus"]
        except (FileNotFoundError, NotADirectoryError):
            return None
        return self._entry(status) if status["type"] == "FILE" else None

    def walk(self, skip: Callable[[str], bool] | None = None) -> Iterator[Entry]:
        for status in self._children():
            name = status["pathSuffix"]  # empty if this path is itself a file
            if not name or name.endswith(UNFINISHED_COPY) or (skip and skip(name)):
                continue
            if status["type"] == "DIRECTORY":
                yield from (self / name).walk(skip)
            else:
                yield (self / name)._entry(status)

    def digest(self) -> str:
        return str(self._call("GET", "GETFILECHECKSUM")["FileChecksum"]["bytes"])

    def age(self) -> float:
        def ask() -> float:
            with self._request("GET", "GETFILESTATUS") as reply:
                now = parsedate_to_datetime(reply.headers["Date"]).timestamp()
                return float(now - json.load(reply)["FileStatus"]["modificationTime"] / 1000)

        return retried(ask)

    def read_bytes(self) -> bytes:
        def read() -> bytes:
            with self._request("GET", "OPEN") as reply:
                return reply.read()

        return retried(read)

    def read_range(self, buffer: memoryview, start: int, stamp: str | None) -> int:
        def read() -> int:
            with self._request("GET", "OPEN", offset=start, length=len(buffer)) as reply:
                count = reply.readinto(buffer)
                if reply.length:
                    raise IncompleteRead(b"", reply.length)
                return count

        try:
            count = retried(read)
        except TransientError:
            raise
        except OSError:  # HDFS refuses a range that starts at the end
            if (entry := self.stat()) is None or start < entry.size:
                raise
            count = 0
        if stamp and ((entry := self.stat()) is None or entry.stamp != stamp):
            raise self.replaced()
        return count

    def upload(self, content: BinaryIO) -> None:
        retried(lambda: self._write_and_rename(content, renameoptions="OVERWRITE"))

    def write_if_absent(self, content: bytes) -> None:
        retried(lambda: self._write_and_rename(io.BytesIO(content)))

    def delete(self) -> None:
        with suppress(NotADirectoryError):
            self._call("DELETE", "DELETE", recursive="true")

    def _write_and_rename(self, content: BinaryIO, **options: str) -> None:
        """A rename is atomic, and without options it leaves an existing file alone."""
        draft = HdfsPath(f"{self.url.rpartition('/')[0]}/.{self.name}.{secrets.token_hex(4)}.tmp")
        renamed = False
        try:
            with draft._request("PUT", "CREATE", content):
                pass
            with draft._request("PUT", "RENAME", None, destination=f"/{self.key}", **options) as r:
                renamed = bool(options) or json.load(r)["boolean"]
        except OSError as error:
            error.filename = self.url
            raise
        finally:
            if not renamed:
                with suppress(OSError), draft._request("DELETE", "DELETE"):
                    pass

    def _children(self) -> Iterator[dict[str, Any]]:
        position: dict[str, str] = {}
        while True:
            try:
                page = self._call("GET", "LISTSTATUS_BATCH", **position)["DirectoryListing"]
            except (FileNotFoundError, NotADirectoryError):
                return
            statuses = page["partialListing"]["FileStatuses"]["FileStatus"]
            yield from statuses
            if not page["remainingEntries"]:
                return
            position = {"startAfter": statuses[-1]["pathSuffix"]}

    def _entry(self, status: dict[str, Any]) -> Entry:
        stamp = f"{status.get('fileId')}-{status['modificationTime']}-{status['length']}"
        return Entry(self, status["length"], stamp)

    def _call(self, method: str, operation: str, **parameters: str) -> Any:
        def ask() -> Any:
            with self._request(method, operation, None, **parameters) as reply:
                try:
                    return json.load(reply)
                except ValueError:
                    raise OSError(errno.EIO, "The server there is not WebHDFS") from None

        return retried(ask)

    @contextmanager
    def _request(
        self, method: str, operation: str, content: BinaryIO | None = None, **parameters: str | int
    ) -> Iterator[HTTPResponse]:
        query = {"op": operation, **parameters}
        try:
            with webhdfs.request(self.namenodes, method, f"/{self.key}", query, content) as reply:
                yield reply
        except FileNotFoundError:
            raise self.missing() from None
        except OSError as error:
            error.filename = self.url
            raise
