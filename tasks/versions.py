"""Published versions: immutable folders, one of which the pointer names."""

from typing import Any

from mr.records import Manifest, record
from mr.store import StorePath
from tasks.state import Places, load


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

    def folder(self, places: Places) -> StorePath:
        return places.versions / self.id

    def is_intact(self, places: Places) -> bool:
        folder = self.folder(places)
        sizes = {entry.path.below(folder): entry.size for entry in folder.walk()}
        kept = {f"steps/{p.path}": p.size for m in self.kept.values() for p in m.pieces()}
        return all(sizes.get(name) == size for name, size in (self.results | kept).items())


def published_version(places: Places) -> Version | None:
    pointer = load(places.pointer)
    version: Version | None = pointer and load(
        places.versions / pointer["version"] / "version.json"
    )
    return version
