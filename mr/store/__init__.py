"""One interface for every file that the product reads or writes."""

import os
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
    raise UsageError(f"{scheme[0]} addresses are not supported; give a local path.")
