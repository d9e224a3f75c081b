"""Real servers on loopback, each with a folder of its own, for tests and benchmarks."""

import glob
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

ROOT = Path(__file__).parents[2]
PASSWORD = "hunter2-s3cr@t/#?"
SECRET_PARTS = ("hunter2", "s3cr")
LOGIN = f"owner:{quote(PASSWORD, safe='')}"


def initdb():
    return max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=shutil.which("initdb"))


def mongod():
    return shutil.which("mongod") or shutil.which(
        Path.home() / ".cache/alsoliked-mongodb/bin/mongod"
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


@contextmanager
def _serving(command, is_up, stop=signal.SIGTERM, **options):
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options) as server,
    ):
        try:
            wait_for(lambda: server.poll() is not None or is_up())
            if server.poll() is not None:
                log.seek(0)
                raise RuntimeError(log.read().decode(errors="replace"))
            yield server
        finally:
            server.send_signal(stop)


def _listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def postgresql(*settings):
    """Gives the URL of its `postgres` database."""
    import psycopg

    port, user = free_port(), {"user": "nobody"} if os.getuid() == 0 else {}
    url = f"postgresql://{LOGIN}@127.0.0.1:{port}/postgres"

    def is_up():
        with suppress(psycopg.OperationalError), psycopg.connect(url):
            return True

    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, **user)
        options = "-D data -U owner -A scram-sha-256 --pwfile password -E UTF8 --no-locale -N"
        subprocess.run(
            [initdb(), *options.split()], cwd=folder, check=True, stdout=subprocess.PIPE, **user
        )
        postgres = Path(initdb()).resolve().with_name("postgres")
        command = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", *settings]
        with _serving(command, is_up, signal.SIGQUIT, cwd=folder, **user):
            yield url


@contextmanager
def mongodb():
    """Gives a URL with {} for the name of a database."""
    import pymongo

    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        command = [mongod(), "--dbpath", folder, "--bind_ip", "127.0.0.1", "--port", port]
        command += ["--auth", "--nounixsocket", "--wiredTigerCacheSizeGB", 1]
        with _serving(command, lambda: _listens(port), signal.SIGKILL):
            with pymongo.MongoClient("127.0.0.1", port) as client:
                client.admin.command("createUser", "owner", pwd=PASSWORD, roles=["root"])
            yield f"mongodb://{LOGIN}@127.0.0.1:{port}/{{}}?authSource=admin"


@contextmanager
def luigid(state, port):
    """As the shipped unit starts it, with this checkout in place of /opt/alsoliked."""
    text = (ROOT / "deploy/systemd/luigid.service").read_text()
    text = text.replace("/opt/alsoliked/.venv/bin", str(Path(sys.executable).parent))
    text = text.replace("/opt/alsoliked", str(ROOT)).replace("8082", str(port))
    unit = dict(line.split("=", 1) for line in text.splitlines() if "=" in line)
    environment = dict([unit["Environment"].split("=")], STATE_DIRECTORY=str(state))
    with _serving(
        shlex.split(unit["ExecStart"]), lambda: _listens(port), env=environment
    ) as server:
        yield server
