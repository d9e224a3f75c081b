"""One interface for every file that the product reads or writes."""

import os
import posixpath
import re

from mr.errors import UsageError
from mr.store.base import Entry, Lock, StorePath
from mr.store.local import LocalPath

__all__ = ["Entry", "LocalPath", "Lock", "StorePath", "locate"]


def locate(address: str | os.PathLike[str]) -> StorePath:
    """The path that a user's file name or URL stands for."""
    address = os.fspath(address)
    scheme = re.match(r"([A-Za-z][A-Za-z0-9]*)://", address)
    if scheme is None or scheme[1] == "file":
        return LocalPath(os.path.abspath(os.path.expanduser(address.removeprefix("file://"))))
    return _locate_remote(scheme[1].lower(), address[scheme.end() :])


def _locate_remote(scheme: str, rest: str) -> StorePath:
    # These are imported late, so that a local run does not pay for an HTTP client.
    from mr.store.hadoop_config import default_authority
    from mr.store.hdfs import HdfsPath
    from mr.store.s3 import S3Path

    authority, _, key = rest.partition("/")
    if scheme in ("s3", "s3a", "s3n"):
        if not authority:
            raise UsageError(f"{scheme}://{rest} names no bucket; write s3://BUCKET/KEY.")
        return S3Path(f"s3://{authority}/{key}".rstrip("/"))
    if scheme in ("hdfs", "webhdfs"):
        if scheme == "hdfs":
            authority = authority or default_authority()
        if not re.fullmatch(r"([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?", authority):
            raise UsageError(f"{scheme}://{rest} names no NameNode; write {scheme}://HOST:PORT/...")
        path = posixpath.normpath(f"/{key.lstrip('/')}")
        return HdfsPath(f"{scheme}://{authority}{path}".rstrip("/"))
    raise UsageError(
        f"{scheme}:// addresses are not supported; give a local path, s3://, hdfs:// or webhdfs://."
    )
