"""Finding the files behind an option, and taking the run's one snapshot of them."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from mr.errors import MissingInputError, RunError
from mr.records import Source, SourceFile
from mr.store import Entry, StorePath, locate
from tasks.state import REJECTS_FOLDER, STATE_FOLDER, Places, load_table

_WILDCARD = re.compile(r"[*?\[]")
_WITHIN_ARCHIVE = re.compile(r"(.+?\.(?:zip|tar|t?gz|bz2|xz|zst))/(.+?)/?", re.IGNORECASE)
_PARALLEL_REQUESTS = 8
_SMALL_FILE = 1 << 18

File = TypeVar("File", Entry, SourceFile)
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Members(Entry):
    """An archive, of which only the files that match a pattern are wanted."""

    pattern: str


def list_sources(addresses: Mapping[str, str], places: Places) -> dict[str, list[Entry]]:
    """By option. A names file that lies in the source folder is not also a source."""
    listed = {option: _list(address, places) for option, address in addresses.items() if address}
    others = {e.path.resolved() for option in listed if option != "source" for e in listed[option]}
    if others and locate(addresses["source"]).stat() is None:
        listed["source"] = [
            entry
            for entry in listed["source"]
            if isinstance(entry, Members) or entry.path.resolved() not in others
        ]
    for option, entries in listed.items():
        if not entries:
            flag = option.replace("_", "-")
            raise MissingInputError(f"--{flag} {addresses[option]}: there is no file there.")
    return {option: listed.get(option, []) for option in addresses}


def _list(address: str, places: Places) -> list[Entry]:
    if single := locate(address).stat():
        return [single]
    if (within := _WITHIN_ARCHIVE.fullmatch(address)) and (archive := locate(within[1]).stat()):
        return [Members(archive.path, archive.size, archive.stamp, within[2])]
    folder, pattern = locate(address), ["*"]
    entries = list(folder.walk(_is_hidden))
    if not entries and (wildcard := _WILDCARD.search(address)):
        base = address[: address.rfind("/", 0, wildcard.start()) + 1]
        folder, pattern = locate(base or "."), address.removeprefix(base).rstrip("/").split("/")
        entries = list(folder.walk(_is_hidden))
    ours = _our_files(folder, places)
    return sorted(
        (
            entry
            for entry in entries
            if _matches(names := str(entry.path.below(folder)).split("/"), pattern)
            and not any(names[: len(own)] == own for own in ours)
        ),
        key=lambda entry: entry.path.url,
    )


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "_")) or name.endswith(".tmp")


def _matches(names: list[str], pattern: list[str]) -> bool:
    """A pattern that matches a folder matches all in it, and `**` is any number of folders."""
    if not pattern or not names:
        return not pattern
    if pattern[0] == "**":
        return _matches(names, pattern[1:]) or _matches(names[1:], pattern)
    return fnmatch.fnmatchcase(names[0], pattern[0]) and _matches(names[1:], pattern[1:])


def _our_files(folder: StorePath, places: Places) -> list[list[str]]:
    """What any workflow has written to OUT, if OUT is in `folder`, as names from there down."""
    out, folder = places.out.resolved(), folder.resolved()
    if not out.within(folder):
        return []
    records = (out / STATE_FOLDER).walk(lambda name: name in ("steps", "versions"))
    tables = [load_table(entry.path) for entry in records if entry.path.name == places.copies.name]
    names = [REJECTS_FOLDER, "report.html", *(name for table in tables for name in table)]
    return [str((out / name).below(folder)).split("/") for name in names]


def snapshot(
    listed: Mapping[str, list[Entry]], known: Mapping[str, list[str]]
) -> dict[str, Source]:
    """`known` maps addresses to [stamp, digest], so that unchanged files are not read again."""

    def describe(entry: Entry) -> SourceFile:
        stamp, digest = known.get(entry.path.url, (None, ""))
        if stamp != entry.stamp:
            digest = entry.path.digest()
            _require_stamp(entry.path, entry.stamp)
        members = entry.pattern if isinstance(entry, Members) else ""
        digest = digest.partition("#")[0] + f"#{members}" * bool(members)
        return SourceFile(entry.path.url, entry.size, entry.stamp, digest, members)

    return {option: Source(option, _for_each(describe, listed[option])) for option in listed}


def require_unchanged(sources: Iterable[Source]) -> None:
    files = [file for source in sources for file in source.files]
    _for_each(lambda file: _require_stamp(locate(file.url), file.stamp), files)


def _for_each(request: Callable[[File], Answer], files: Sequence[File]) -> list[Answer]:
    """Several at a time, unless the files are local and small: then threads only cost time."""
    local = all((f.url if isinstance(f, SourceFile) else f.path.url)[0] == "/" for f in files)
    if local and sum(file.size for file in files) <= len(files) * _SMALL_FILE:
        return list(map(request, files))
    with ThreadPoolExecutor(_PARALLEL_REQUESTS) as pool:
        return list(pool.map(request, files))


def _require_stamp(path: StorePath, stamp: str) -> None:
    now = path.stat()
    if now is None or now.stamp != stamp:
        raise RunError(f"{path} changed while it was being read. Run again once it is complete.")
