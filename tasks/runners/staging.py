"""Copying the source files that workers cannot reach to a store that they can."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from mr.store import StorePath, locate

PARALLEL_COPIES = 4


class StagedSources:
    """The copies belong to one attempt, whose spec and splits are rewritten to name them."""

    def __init__(
        self, attempt: StorePath, lines: list[str], in_reach: Callable[[StorePath], bool]
    ) -> None:
        self._spec, self._folder = attempt / "spec.json", attempt / "sources"
        self._splits = [line.split("\t", 1) for line in lines]
        in_splits = {f["url"] for _, split in self._splits for f in _tagged(split, "SourceFile")}
        self.needed: list[StorePath] = []
        for source in _tagged(self._spec.read_bytes(), "Source"):
            # A job that cuts a source into splits reads no other file of it.
            urls = {file["url"] for file in source["files"]}
            self.needed += map(locate, sorted(urls & in_splits or urls))
        self._copies = {
            path.url: self._folder / f"{number}/{path.name.replace(':', '-')}"  # HDFS bars colons
            for number, path in enumerate(self.needed)
            if not in_reach(path)
        }

    def copy(self) -> list[str]:
        """Returns the job's input lines."""
        if self._copies:
            with ThreadPoolExecutor(PARALLEL_COPIES) as pool:
                list(pool.map(lambda url: locate(url).copy_to(self._copies[url]), self._copies))
            self._spec.write_bytes(self._redirected(self._spec.read_bytes()).encode())
        return [f"{key}\t{self._redirected(split)}" for key, split in self._splits]

    def with_originals(self, message: str) -> str:
        for url, copy in self._copies.items():
            message = message.replace(copy.url, url)
        return message

    def remove(self) -> None:
        if self._copies:
            self._folder.delete()

    def _redirected(self, text: str | bytes) -> str:
        def redirect(fields: dict[str, Any]) -> dict[str, Any]:
            copy = fields.get("$") == "SourceFile" and self._copies.get(fields["url"])
            return fields | {"url": copy.url} if copy else fields

        return json.dumps(json.loads(text, object_hook=redirect))


def _tagged(text: str | bytes, record: str) -> list[dict[str, Any]]:
    """The fields of each record of this class, however deep in the JSON it lies."""
    found = []

    def note(fields: dict[str, Any]) -> dict[str, Any]:
        if fields.get("$") == record:
            found.append(fields)
        return fields

    json.loads(text, object_hook=note)
    return found
