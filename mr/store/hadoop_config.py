"""Where an hdfs:// address leads, according to this machine's Hadoop configuration."""

import json
import os
import re
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from mr.errors import UsageError

DEFAULT_RPC_PORT = 8020
DEFAULT_HTTP_PORT = 9870
RPC_ADDRESS = "dfs.namenode.rpc-address"
HTTP_ADDRESS = "dfs.namenode.http-address"

# {authority: [host:port, ...]}, set by the driver for workers that have no Hadoop configuration.
NAMENODES_VARIABLE = "ALSOLIKED_NAMENODES"


def default_authority() -> str:
    """What hdfs:///path leaves out."""
    default = settings().get("fs.defaultFS", "")
    if not default.startswith("hdfs://"):
        raise UsageError(
            "hdfs:/// names no NameNode, and no Hadoop configuration names one in fs.defaultFS. "
            "Set HADOOP_CONF_DIR, or write hdfs://HOST:PORT/... or webhdfs://HOST:HTTP_PORT/..."
        )
    return default.split("/")[2]


def web_addresses(authority: str) -> list[str]:
    """The HTTP host:port of each NameNode behind hdfs://authority, a host or a name service."""
    if given := json.loads(os.environ.get(NAMENODES_VARIABLE, "{}")).get(authority):
        return list(given)
    known = settings()
    if known.get("dfs.http.policy") == "HTTPS_ONLY":
        raise UsageError(f"hdfs://{authority} serves WebHDFS over HTTPS only: not supported.")
    namenodes = {  # by the suffix of their settings
        name.removeprefix(RPC_ADDRESS): address
        for name, address in known.items()
        if name.startswith(RPC_ADDRESS)
    }
    if known.get("fs.defaultFS", "").startswith("hdfs://") and not namenodes:
        namenodes[""] = default_authority()
    found = [
        _web_address(address, known.get(HTTP_ADDRESS + suffix))
        for suffix, address in namenodes.items()
        if f"{suffix}.".startswith(f".{authority}.")
        or with_port(address, DEFAULT_RPC_PORT) == with_port(authority, DEFAULT_RPC_PORT)
    ]
    return found or [_web_address(authority, None)]


def with_port(address: str, default: int) -> str:
    return address if re.search(r":\d+$", address) else f"{address}:{default}"


def _web_address(rpc_address: str, configured: str | None) -> str:
    host = with_port(rpc_address, DEFAULT_RPC_PORT).rpartition(":")[0]
    return re.sub(r"^0\.0\.0\.0(?=:)", host, configured or f"{host}:{DEFAULT_HTTP_PORT}")


def settings() -> dict[str, str]:
    home = os.environ.get("HADOOP_HOME")
    usual = f"{home}/etc/hadoop" if home else "/etc/hadoop/conf"
    return _read_settings(os.environ.get("HADOOP_CONF_DIR") or usual)


@cache
def _read_settings(folder: str) -> dict[str, str]:
    found = {}
    for file in (Path(folder, f"{part}-site.xml") for part in ("core", "hdfs", "yarn")):
        try:
            entries = ElementTree.parse(file).iter("property")
        except FileNotFoundError:
            continue
        except ElementTree.ParseError as error:
            raise UsageError(f"{file} is not valid XML: {error}.") from None
        for entry in entries:
            found[entry.findtext("name", "").strip()] = entry.findtext("value", "").strip()
    return {
        name: re.sub(r"\$\{([^}]+)\}", lambda used: found.get(used[1], used[0]), value)
        for name, value in found.items()
    }
