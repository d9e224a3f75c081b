#!/usr/bin/env python3
"""A one-machine Hadoop cluster to try things on: HDFS, YARN and Streaming, on loopback only.

    eval "$(python3 deploy/hadoop/trial_cluster.py start FOLDER)"
    python3 deploy/hadoop/trial_cluster.py stop FOLDER

It needs Linux, Java 17, Maven and a C compiler. It has no authentication, so anyone on this
machine can run programs as you while it is up. What is in HDFS lasts until FOLDER is removed.
"""

import argparse
import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
HOST = "127.0.0.1"
START_SECONDS = 180
NAMENODE = "org.apache.hadoop.hdfs.server.namenode.NameNode"
DAEMONS = {
    "namenode": NAMENODE,
    "datanode": "org.apache.hadoop.hdfs.server.datanode.DataNode",
    "resourcemanager": "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager",
    "nodemanager": "org.apache.hadoop.yarn.server.nodemanager.NodeManager",
}
JAVA_OPTIONS = [
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "-Djava.net.preferIPv4Stack=true",
    # Most of these JVMs live for seconds, so a quick start matters more than peak speed.
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
]


def missing_tools() -> list[str]:
    system = [] if sys.platform == "linux" else ["Linux"]
    return system + [tool for tool in ("java", "mvn", "cc") if not shutil.which(tool)]


def start(home: Path) -> dict[str, str]:
    """Start the daemons. Returns the environment in which clients find them."""
    if missing := missing_tools():
        sys.exit(f"The trial cluster needs {' and '.join(missing)}.")
    if _processes(home):
        sys.exit(f"The cluster in {home} is already running.")
    _install(home)
    settings = _configure(home)
    environment = {
        **os.environ,
        "TRIAL_CLUSTER": str(home),
        "LD_PRELOAD": str(home / "loopback.so"),
        "JAVA_HOME": os.environ.get("JAVA_HOME") or str(_java_home()),
    }

    def launch(name: str, *arguments: str) -> subprocess.Popen[bytes]:
        with open(home / "logs" / f"{name}.log", "wb") as log:
            return subprocess.Popen(
                [home / "bin/hadoop", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=home,
                env=environment,
                start_new_session=True,
            )

    def hdfs_is_up() -> bool:
        query = "jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState"
        state = _get(f"http://{settings['dfs.namenode.http-address']}/{query}")["beans"][0]
        return bool(state["NumLiveDataNodes"] and state["FSState"] == "Operational")

    def yarn_is_up() -> bool:
        address = settings["yarn.resourcemanager.webapp.address"]
        return bool(_get(f"http://{address}/ws/v1/cluster/metrics")["clusterMetrics"]["totalMB"])

    try:
        if not (home / "data/name").exists():
            launch("format", NAMENODE, "-format", "-nonInteractive").wait()
        daemons = {name: launch(name, java_class) for name, java_class in DAEMONS.items()}
        _wait_until(lambda: hdfs_is_up() and yarn_is_up(), daemons, home)
    except BaseException:
        stop(home)
        raise
    return {"HADOOP_HOME": str(home), "HADOOP_CONF_DIR": str(home / "etc/hadoop")}


def stop(home: Path) -> None:
    """End the daemons and the containers that they started."""
    deadline = time.monotonic() + 60
    while (processes := _processes(home)) and time.monotonic() < deadline:
        for process in processes:
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        time.sleep(0.1)


def _processes(home: Path) -> list[int]:
    """Every process of the cluster inherits this mark, so stale process ids are never used."""
    mark, found = os.fsencode(f"TRIAL_CLUSTER={home}"), []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if mark in environment.read_bytes().split(b"\0"):
                found.append(int(environment.parent.name))
    return found


def _install(home: Path) -> None:
    for folder in ("bin", "etc/hadoop", "logs"):
        (home / folder).mkdir(parents=True, exist_ok=True)
    if not (home / "jars").exists():
        print("Fetching Hadoop's jars with Maven (90 MB the first time).", file=sys.stderr)
        draft = home / "jars.tmp"
        fetch = ["dependency:copy-dependencies", f"-DoutputDirectory={draft}"]
        _run("mvn", "-B", "-q", "-f", HERE / "pom.xml", "-DincludeScope=runtime", *fetch)
        draft.rename(home / "jars")
    _run("cc", "-shared", "-fPIC", "-o", home / "loopback.so", HERE / "loopback.c", "-ldl")
    shutil.copy(HERE / "hadoop", home / "bin")
    shutil.copy(HERE / "log4j.properties", home / "etc/hadoop")
    for application in ("hdfs", "datanode", "static"):  # web pages, which the jars leave out
        (home / "etc/hadoop/webapps" / application).mkdir(parents=True, exist_ok=True)


def _configure(home: Path) -> dict[str, str]:
    """Write Hadoop's settings from settings.json, with a free port for each {address}."""
    folder = home / "etc/hadoop"
    (folder / "hosts").write_text(f"{HOST} localhost {socket.gethostname()}\n")
    options = [*JAVA_OPTIONS, f"-Djdk.net.hosts.file={folder / 'hosts'}"]
    (folder / "java-options").write_text("".join(f'"{option}"\n' for option in options))
    facts = {
        "home": home,
        "user_home": Path.home(),
        "cores": os.cpu_count(),
        "path": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    }
    settings = {}
    with ExitStack() as taken:
        for file, templates in json.loads((HERE / "settings.json").read_text()).items():
            configuration = ElementTree.Element("configuration")
            for name, template in templates.items():
                port = taken.enter_context(socket.create_server((HOST, 0))).getsockname()[1]
                settings[name] = str(template).format(address=f"{HOST}:{port}", **facts)
                entry = ElementTree.SubElement(configuration, "property")
                ElementTree.SubElement(entry, "name").text = name
                ElementTree.SubElement(entry, "value").text = settings[name]
            ElementTree.indent(configuration)
            ElementTree.ElementTree(configuration).write(folder / file)
    return settings


def _wait_until(
    ready: Callable[[], bool], daemons: dict[str, subprocess.Popen[bytes]], home: Path
) -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        for name, daemon in daemons.items():
            if daemon.poll() is not None:
                sys.exit(f"The {name} stopped; see {home}/logs/{name}.log.")
        with suppress(OSError, LookupError):
            if ready():
                return
        time.sleep(0.3)
    sys.exit(f"The cluster was not up after {START_SECONDS} s; see {home}/logs.")


def _get(url: str) -> Any:
    with build_opener(ProxyHandler({})).open(url, timeout=10) as response:
        return json.load(response)


def _java_home() -> Path:
    return Path(shutil.which("java") or "java").resolve().parent.parent


def _run(*command: str | Path) -> None:
    if subprocess.run(command, stdout=sys.stderr).returncode:
        sys.exit(f"{command[0]} failed.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=["start", "stop"])
    parser.add_argument("folder", type=Path, help="where the jars, settings, data and logs go")
    arguments = parser.parse_args()
    home = arguments.folder.resolve()
    if arguments.action == "stop":
        stop(home)
        return
    for name, value in start(home).items():
        print(f"export {name}={shlex.quote(value)}")
    print(f'export PATH={shlex.quote(str(home / "bin"))}:"$PATH"')


if __name__ == "__main__":
    main()
