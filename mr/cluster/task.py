"""One map or reduce task on a cluster's worker. As a script, a task of Hadoop Streaming.

A worker that lacks a package, or cannot see the store, cannot leave its error there, and the
cluster may hand over its log late or never. So it says why in its output, as an "unready" Part.
"""

from __future__ import annotations

import argparse
import json
import pkgutil
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import unquote

if TYPE_CHECKING:
    from mr.job import BlockJob

UNREADY = "unready"
PACKAGES = ("numba", "numpy", "pandas", "pyarrow", "scipy", "xxhash")
OLDEST_PYTHON = (3, 11)
HEARTBEAT_SECONDS = 60

_PYTHON = f"Python {sys.version_info[0]}.{sys.version_info[1]} ({sys.executable})"
_ADVICE = (
    "deploy/emr/bootstrap.sh installs what a worker needs, and python_bin in mrjob.conf says which "
    "Python it uses."
)


class UnreadyError(Exception):
    pass


def run_task(job_name: str, attempt: str, phase: str, lines: Iterable[bytes]) -> Iterator[bytes]:
    """The job's "mapper" or "reducer", from lines to lines."""
    try:
        job = _load(job_name, attempt)
        read, write = job.pick_protocols(0, phase)
        transform = job.map_pairs if phase == "mapper" else job.reduce_pairs
        for key, value in transform(read(line.rstrip(b"\r\n")) for line in lines):
            yield write(key, value)
        return
    except UnreadyError as error:
        reason = str(error)
    except ImportError as error:  # some packages are imported only when the data call for them
        reason = f"cannot run the job in its {_PYTHON}: {error}. {_ADVICE}"
    deque(lines, maxlen=0)  # Hadoop fails a task that leaves its input unread
    facts = {"message": f"The worker {socket.gethostname()} {reason}"}
    yield f"null\t{json.dumps({'$': 'Part', 'kind': UNREADY, 'facts': facts})}".encode()


def _load(job_name: str, attempt: str) -> BlockJob:
    if sys.version_info < OLDEST_PYTHON:
        raise UnreadyError(f"has {_PYTHON}, and needs 3.11 or later. {_ADVICE}")
    needed = PACKAGES + ("boto3",) * attempt.startswith("s3://")
    if missing := [package for package in needed if not find_spec(package)]:
        raise UnreadyError(f"lacks {', '.join(missing)} in its {_PYTHON}. {_ADVICE}")
    job: BlockJob = pkgutil.resolve_name(job_name)(["--job", job_name, "--attempt", attempt])
    try:
        job.load_spec()
    except OSError as error:
        raise UnreadyError(
            f"cannot see {attempt} ({error.strerror}). Every worker must be able to read and write "
            "--out, or else --scratch: use s3://, hdfs:// or a disk that they all mount."
        ) from None
    return job


def _keep_reporting() -> None:
    """Hadoop ends a task that is silent for ten minutes."""
    while True:
        time.sleep(HEARTBEAT_SECONDS)
        print("reporter:status:working", file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    for option in ("--step-num", "--job", "--attempt"):
        parser.add_argument(option)
    for phase in ("mapper", "reducer"):
        parser.add_argument(f"--{phase}", dest="phase", action="store_const", const=phase)
    options = parser.parse_args()
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # a stray print must not become a record
    threading.Thread(target=_keep_reporting, daemon=True).start()
    for line in run_task(options.job, unquote(options.attempt), options.phase, sys.stdin.buffer):
        output.write(line + b"\n")
    output.flush()


if __name__ == "__main__":
    main()
