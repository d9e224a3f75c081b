"""The store on Amazon S3, or on any service that speaks its API and has conditional writes.

Credentials, region and endpoint come from boto3's standard chain.
"""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, BinaryIO

from mr.extras import require
from mr.store.base import Entry, StorePath
from mr.store.remote import RemotePath, TransientError, retried

PART_BYTES = 64 << 20
CHUNK_BYTES = 1 << 20
MOST_KEYS_PER_DELETE = 1000
FOLDER_MARKS = ("/", "_$folder$")  # empty objects that the console and Hadoop leave


class S3Path(RemotePath):
    def stat(self) -> Entry | None:
        if not self.key:
            return None
        try:
            head = self._call("head_object")
        except FileNotFoundError:
            return None
        return Entry(self, head["ContentLength"], head["ETag"].strip('"'))

    def walk(self, skip: Callable[[str], bool] | None = None) -> Iterator[Entry]:
        for listed in self._objects_below():
            relative = listed["Key"].removeprefix(self._prefix)
            if listed["Key"].endswith(FOLDER_MARKS):
                continue
            if not (skip and any(map(skip, relative.split("/")))):
                yield Entry(self / relative, listed["Size"], listed["ETag"].strip('"'))

    def digest(self) -> str:
        return str(self._call("head_object")["ETag"].strip('"'))

    def age(self) -> float:
        head = self._call("head_object")
        now = parsedate_to_datetime(head["ResponseMetadata"]["HTTPHeaders"]["date"])
        return float((now - head["LastModified"]).total_seconds())

    def read_bytes(self) -> bytes:
        def read() -> bytes:
            with self._download() as body:
                return bytes(body.read())

        return retried(read)

    def read_range(self, buffer: memoryview, start: int, stamp: str | None) -> int:
        condition = {"IfMatch": f'"{stamp}"'} if stamp else {}
        span = f"bytes={start}-{start + len(buffer) - 1}"

        def read() -> int:
            count = 0
            with self._download(Range=span, **condition) as body:
                while chunk := body.read(CHUNK_BYTES):
                    buffer[count : count + len(chunk)] = chunk
                    count += len(chunk)
            return count

        try:
            return retried(read)
        except EOFError:
            return 0
        except FileExistsError:
            raise self.replaced() from None

    def upload(self, content: BinaryIO) -> None:
        with self._reporting():
            client().upload_fileobj(content, self.authority, self.key, Config=_transfers())

    def write_if_absent(self, content: bytes) -> None:
        try:
            self._call("put_object", Body=content, IfNoneMatch="*")
        except FileExistsError:
            return

    def copy_to(self, target: StorePath) -> None:
        if not isinstance(target, S3Path):
            return super().copy_to(target)
        self._call("head_object")  # so that a fault here is not blamed on the target
        with target._reporting():
            source = {"Bucket": self.authority, "Key": self.key}
            client().copy(source, target.authority, target.key, Config=_transfers())
        return None

    def delete(self) -> None:
        keys = [listed["Key"] for listed in self._objects_below()] + [self.key] * bool(self.key)
        for first in range(0, len(keys), MOST_KEYS_PER_DELETE):
            batch = [{"Key": key} for key in keys[first : first + MOST_KEYS_PER_DELETE]]
            with self._reporting():
                reply = client().delete_objects(
                    Bucket=self.authority, Delete={"Objects": batch, "Quiet": True}
                )
            for error in reply.get("Errors", []):
                raise self._fault(error, status=200)

    @property
    def _prefix(self) -> str:
        return f"{self.key}/" if self.key else ""

    def _objects_below(self) -> Iterator[dict[str, Any]]:
        with self._reporting():
            pages = client().get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self.authority, Prefix=self._prefix):
                yield from page.get("Contents", [])

    def _call(self, operation: str, **arguments: Any) -> Any:
        with self._reporting():
            return getattr(client(), operation)(Bucket=self.authority, Key=self.key, **arguments)

    @contextmanager
    def _download(self, **arguments: str) -> Iterator[Any]:
        """boto3 repeats a failed request, but not a reply that breaks off."""
        with closing(self._call("get_object", **arguments)["Body"]) as body:
            from botocore.exceptions import BotoCoreError
            from urllib3.exceptions import HTTPError

            try:
                yield body
            except (BotoCoreError, HTTPError) as error:
                raise TransientError(errno.EIO, str(error), self.url) from error

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        require("boto3", extra="s3", purpose="s3:// addresses")
        from botocore import exceptions

        try:
            yield
        except exceptions.ClientError as error:
            status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
            raise self._fault(error.response.get("Error", {}), status) from error
        except exceptions.NoCredentialsError as error:
            reason = "No AWS credentials were found; set AWS_PROFILE, or run `aws configure`"
            raise PermissionError(errno.EACCES, reason, self.url) from error
        except exceptions.BotoCoreError as error:
            raise OSError(errno.EIO, " ".join(str(error).split()), self.url) from error

    def _fault(self, error: dict[str, str], status: int | None) -> Exception:
        code, message = error.get("Code"), error.get("Message", "").rstrip(".")
        if code == "NoSuchBucket":
            return FileNotFoundError(errno.ENOENT, f"There is no bucket {self.authority}", self.url)
        if status == 404:
            return self.missing()
        if status == 403 or code == "AccessDenied":
            return PermissionError(errno.EACCES, f"S3 denied access ({message})", self.url)
        if status == 412 or code == "ConditionalRequestConflict":
            return FileExistsError(errno.EEXIST, "Another writer came first", self.url)
        if status == 416:
            return EOFError(self.url)
        return OSError(errno.EIO, f"S3 answered {code} ({message})", self.url)


def client() -> Any:
    """Threads share a client, but a forked child must not share its parent's connections."""
    return _client_of(os.getpid())


@cache
def _client_of(process: int) -> Any:
    import boto3
    from botocore.config import Config

    attempts = {} if "AWS_MAX_ATTEMPTS" in os.environ else {"total_max_attempts": 6}
    config = Config(
        retries={"mode": "standard", **attempts}, max_pool_connections=64, connect_timeout=10
    )
    return boto3.Session().client("s3", config=config)


def _transfers() -> Any:
    """One part size for uploads and copies, since an ETag depends on it."""
    from boto3.s3.transfer import TransferConfig

    return TransferConfig(
        multipart_threshold=PART_BYTES, multipart_chunksize=PART_BYTES, max_concurrency=4
    )
