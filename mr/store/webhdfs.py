"""One request in HDFS's REST protocol, which needs no JVM.

Each request has a connection of its own, so threads and forks share nothing.
"""

import errno
import getpass
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import BinaryIO
from urllib.parse import quote, urlencode, urlsplit

from mr.store.remote import TransientError

CONNECT_SECONDS = 10
REPLY_SECONDS = 120
PASSING_EXCEPTIONS = {"RetriableException", "SafeModeException", "StandbyException"}
ERROR_NUMBERS = {
    "AccessControlException": errno.EACCES,
    "AuthorizationException": errno.EACCES,
    "SecurityException": errno.EACCES,
    "FileNotFoundException": errno.ENOENT,
    "ParentNotDirectoryException": errno.ENOTDIR,
    "DSQuotaExceededException": errno.EDQUOT,
    "NSQuotaExceededException": errno.EDQUOT,
}

# NameNodes that failed last time. With high availability they are asked last.
_failing: set[str] = set()


def user_name() -> str:
    return os.environ.get("HADOOP_USER_NAME") or getpass.getuser()


@contextmanager
def request(
    namenodes: list[str],
    method: str,
    path: str,
    parameters: dict[str, str | int],
    content: BinaryIO | None = None,
) -> Iterator[HTTPResponse]:
    """The successful reply of the active NameNode, or of the DataNode that it refers us to."""
    query = urlencode({**parameters, "user.name": user_name()}, quote_via=quote)
    target = f"/webhdfs/v1{quote(path)}?{query}"
    ordered = sorted(namenodes, key=_failing.__contains__)
    with ExitStack() as connections:
        for namenode in ordered:
            try:
                reply = connections.enter_context(_exchange(namenode, method, target))
            except TransientError:
                _failing.add(namenode)
                if namenode == ordered[-1]:
                    raise
            else:
                _failing.discard(namenode)
                break
        if reply.status == 307:
            datanode = urlsplit(reply.headers["Location"])
            target = f"{datanode.path}?{datanode.query}"
            reply = connections.enter_context(_exchange(datanode.netloc, method, target, content))
        yield reply


@contextmanager
def _exchange(
    host: str, method: str, target: str, content: BinaryIO | None = None
) -> Iterator[HTTPResponse]:
    headers = {"X-XSRF-HEADER": "1"}  # required where dfs.webhdfs.rest-csrf.enabled is set
    if content is not None:
        headers["Content-Type"] = "application/octet-stream"
        headers["Content-Length"] = str(content.seek(0, os.SEEK_END))
        content.seek(0)
    with closing(HTTPConnection(host, timeout=CONNECT_SECONDS, blocksize=1 << 20)) as connection:
        try:
            connection.connect()
            connection.sock.settimeout(REPLY_SECONDS)
            connection.request(method, target, content, headers)
            reply = connection.getresponse()
            refusal = reply.read() if reply.status >= 400 else None
        except (OSError, HTTPException) as error:
            raise _no_answer(host, error) from error
        with reply:
            if refusal is not None:
                raise _fault(host, reply.status, refusal)
            try:
                yield reply
            except TransientError:
                raise
            except (ConnectionError, TimeoutError, HTTPException) as error:
                raise _no_answer(host, error) from error


def _no_answer(host: str, error: Exception) -> OSError:
    reason = getattr(error, "strerror", None) or type(error).__name__
    return TransientError(
        errno.EIO,
        f"WebHDFS does not answer at {host} ({reason}). If that is the wrong address, set "
        "HADOOP_CONF_DIR, or write webhdfs://HOST:HTTP_PORT/",
    )


def _fault(host: str, status: int, body: bytes) -> OSError:
    if status == 401:
        return PermissionError(errno.EACCES, f"{host} asks for Kerberos, which is not supported")
    try:
        remote = json.loads(body)["RemoteException"]
        name, message = remote["exception"], str(remote["message"]).partition("\n")[0]
    except (ValueError, LookupError, TypeError):
        name, message = None, f"{host} answered HTTP {status}, and not as WebHDFS would"
    if status >= 500 or name in PASSING_EXCEPTIONS:
        return TransientError(errno.EIO, message)
    if "is not a directory" in message:  # reported as a denial
        return OSError(errno.ENOTDIR, message)
    return OSError(ERROR_NUMBERS.get(name, errno.EIO), message)
