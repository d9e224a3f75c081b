"""Published versions: immutable folders, one of which the pointer names."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from mr.records import FORMAT_VERSION, Manifest, record
from mr.store import Lock, StorePath
from tasks.state import Places, load, save


@record
class Version:
    """Its folder holds version.json, the results, and under steps/ the pieces that it keeps."""

    format: int
    id: str
    workflow: str
    fingerprint: str
    created: str
    results: dict[str, int]  # file name: size
    counters: dict[str, int]
    recipes: dict[str, Any]  # by step
    seconds: dict[str, float]  # by step, for those that its run computed
    spared: dict[str, float]  # by step, for those that it reused: the seconds that they once took
    follows: dict[str, list[str]]  # by step, the steps upstream of it
    rejects: dict[str, dict[str, int]]  # by option and reason
    previous: str | None  # the id of the version that it replaced
    kept: dict[str, Manifest]  # by step, with only the kept pieces
    steps: list[str]  # their folders
    digests: dict[str, dict[str, str]]  # by option and file address
    date: str | None  # the last day of the source, if that has {date} in its address
    days: int

    def folder(self, places: Places) -> StorePath:
        return places.versions / self.id

    def files(self) -> dict[str, int]:
        """Their sizes, by name within the folder."""
        kept = {f"steps/{p.path}": p.size for m in self.kept.values() for p in m.pieces()}
        return self.results | kept

    def is_intact(self, places: Places) -> bool:
        folder = self.folder(places)
        sizes = {entry.path.below(folder): entry.size for entry in folder.walk()}
        return all(sizes.get(name) == size for name, size in self.files().items())


@record
class Hold:
    """A rollback. A run that would make a withdrawn result again publishes nothing."""

    newest: str  # the id of the version that lifting it brings back
    withdrawn: list[str]  # fingerprints
    since: str


def stored_version(places: Places, name: str | None) -> Version | None:
    version: Version | None = load(places.versions / name / "version.json") if name else None
    return version


def read_pointer(places: Places) -> tuple[Version | None, Hold | None]:
    pointer = load(places.pointer) or {}
    return stored_version(places, pointer.get("version")), pointer.get("hold")


def published_version(places: Places) -> Version | None:
    return read_pointer(places)[0]


def move_pointer(places: Places, version: Version, lock: Lock, hold: Hold | None = None) -> None:
    lock.check()
    save(places.pointer, {"format": FORMAT_VERSION, "version": version.id, "hold": hold})


def ancestry(places: Places, version: Version | None) -> Iterator[Version]:
    """This version and those before it, as far as they are still stored."""
    while version:
        yield version
        version = stored_version(places, version.previous)


def kept_versions(places: Places, keep: int) -> list[Version] | None:
    """The newest first: withdrawn ones, then `keep` from the published one back.

    None if nothing is published, or if that is damaged.
    """
    published, hold = read_pointer(places)
    if published is None or not published.is_intact(places):
        return None
    withdrawn = []
    for version in ancestry(places, stored_version(places, hold.newest if hold else None)):
        if version.id == published.id:
            break
        withdrawn.append(version)
    return [*withdrawn, *islice(ancestry(places, published), keep)]
