"""The small records that pass between driver and tasks and are stored in manifests, as JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar, dataclass_transform

FORMAT_VERSION = 1

Class = TypeVar("Class")
_RECORDS: dict[str, type] = {}


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: type[Class]) -> type[Class]:
    """A frozen dataclass that `to_json` can carry. Its name and fields are stored format."""
    _RECORDS[cls.__name__] = cls
    return dataclass(frozen=True)(cls)


def to_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, default=_tagged, sort_keys=True, indent=indent)


def from_json(text: str | bytes) -> Any:
    return json.loads(text, object_hook=_untagged)


def _tagged(value: Any) -> dict[str, Any]:
    if _RECORDS.get(type(value).__name__) is not type(value):
        raise TypeError(f"{value!r} is neither JSON nor a record")
    return {"$": type(value).__name__, **vars(value)}


def _untagged(fields: dict[str, Any]) -> Any:
    """A record whose module is not imported stays a dict, which is written back as it was."""
    return _RECORDS[fields.pop("$")](**fields) if fields.get("$") in _RECORDS else fields


@record
class Piece:
    """A file that a task wrote. `path` is relative to the folder of all steps."""

    path: str
    size: int


@record
class Part:
    """One line of a job's output. A manifest lists parts in the order of (kind, key)."""

    kind: str
    key: Any = 0
    pieces: dict[str, Piece] = field(default_factory=dict)
    counters: dict[str, int] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)


@record
class Manifest:
    """What a finished step left, and what from. Readers open nothing that it does not list."""

    format: int
    step: str
    fingerprint: str
    recipe: dict[str, Any]  # what the fingerprint was made of
    attempt: str
    upstream_attempts: dict[str, str]
    run: str
    seconds: float
    parts: list[Part]

    def of_kind(self, kind: str) -> list[Part]:
        return [part for part in self.parts if part.kind == kind]

    def part(self, kind: str) -> Part:
        (only,) = self.of_kind(kind)
        return only

    def pieces(self) -> Iterator[Piece]:
        for part in self.parts:
            yield from part.pieces.values()

    def pieces_named(self, name: str) -> list[Piece]:
        return [part.pieces[name] for part in self.parts if name in part.pieces]

    def counters(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for part in self.parts:
            total.update(part.counters)
        return total


@record
class SourceFile:
    url: str
    size: int
    stamp: str
    digest: str
    members: str = ""  # for an archive, a pattern for the files to read from it


@record
class Span:
    """The part of a file that one task reads: the records that begin in [start, stop)."""

    file: SourceFile
    start: int
    stop: int
    chunk_bytes: int  # how much of a packed file to take at a time
    share_per_byte: float = 0.0  # of the whole job, for its progress


@record
class Source:
    """The files behind one option, such as `names`, as they were when the run began."""

    option: str
    files: list[SourceFile]


@record
class Resources:
    """What one task may use. These change a step's speed and layout, never its result."""

    memory: int  # bytes for data, beyond the interpreter's own
    threads: int
    tasks: int  # how many tasks it takes to keep the runner busy


@record
class Column:
    """A column to read. `kind` is id, text, number, count (not negative) or time."""

    role: str
    kind: str
    headers: list[str]  # its usual header names, in lower case without punctuation
    optional: bool = False


@record
class Schema:
    """The columns of a table, in the order that they have in a file without a header."""

    columns: list[Column]
    spare_columns: int = 0  # how many more a file without a header may have
    strict: bool = False  # for a look-up: any fault fails the run


@record
class ReadOptions:
    """What the user says about a file's form. An empty field is worked out from the file."""

    separator: str = ""
    decimal: str = ""
    time_format: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # by role: a name, a number or "none"
