"""Removing old versions, unused step outputs and what killed runs left.

A file goes only if a record of ours lists it, or if it has both a place and a name that we give.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from mr.errors import AlreadyRunningError
from mr.records import Manifest
from mr.store import Entry, Lock, StorePath, locate
from tasks.history import KEPT_RECORDS, RUN_ID, recent_runs, record_files
from tasks.state import Places, load, load_table, locked
from tasks.step import CHECKPOINT, MANIFEST
from tasks.versions import Version, kept_versions

KEPT_VERSIONS = 3

_DRAFT = re.compile(r"(^|/)\.([^/]+)\.[0-9a-f]{8}\.tmp$")
_STEP_FILE = re.compile(
    r"""\w+/[0-9a-f]{20}/(
        (manifest|checkpoint)\.json
        | attempt-[0-9a-f]{12}/(
            spec\.json
            | [0-9a-f]{12}-[^/]+
            | (errors|progress)/[0-9a-f]{12}[^/]+
            | sources/\d+/[^/]+
        )
    )
    | _emr/[0-9a-f]{12}/.+""",
    re.VERBOSE,
)
_STATE_FILE = re.compile(rf"[a-z-]+\.(json|log)|runs/{RUN_ID}\.json")


@dataclass(frozen=True)
class Waste:
    """A file, or a folder that holds nothing else."""

    kind: str
    path: StorePath
    files: int
    size: int


def prune(places: Places, needed_steps: Collection[str], keep: int, lock: Lock) -> None:
    _remove(_waste([places], needed_steps, keep), lock)


def clean(places: Places, keep: int | None, *, all_steps: bool, dry_run: bool) -> list[Waste]:
    """As a run would prune, and in every --scratch that recent runs have used."""

    def find() -> list[Waste]:
        runs = [run for run in recent_runs(places) if run.steps]
        if dry_run and runs and runs[0].exit_status is None and not runs[0].is_known_dead():
            raise AlreadyRunningError(f"The run that began at {runs[0].started} has not ended.")
        scratches = {run.scratch for run in runs if run.scratch}
        everywhere = [places, *(replace(places, scratch=locate(url)) for url in sorted(scratches))]
        needed = None if all_steps else runs[0].steps if runs else []
        return _waste(everywhere, needed, keep or (runs[0].keep if runs else KEPT_VERSIONS))

    if dry_run:
        return find()
    with locked(places, "A clean-up") as lock:
        _remove(waste := find(), lock)
    return waste


def _waste(everywhere: list[Places], needed: Collection[str] | None, keep: int) -> list[Waste]:
    """In the order of removal, which leaves a sound state if it is cut short at any point.

    Besides the `needed` steps, those of kept versions stay. With None, no step does.
    """
    places = everywhere[0]
    waste = list(_drafts(places))
    waste += [Waste("run record", path, 1, 0) for path in record_files(places)[KEPT_RECORDS:]]
    versions, spared = _versions(places, kept_versions(places, keep))
    staying = set() if needed is None else set(needed).union(*(each.steps for each in spared))
    return waste + versions + [w for each in everywhere for w in _steps(each.steps, staying)]


def _remove(waste: Sequence[Waste], lock: Lock) -> None:
    for each in waste:
        lock.check()
        each.path.delete()


def _versions(places: Places, kept: list[Version] | None) -> tuple[list[Waste], list[Version]]:
    by_id = defaultdict(list)
    for entry in places.versions.walk():
        by_id[str(entry.path.below(places.versions)).partition("/")[0]].append(entry)
    waste: list[Waste] = []
    spared = list(kept or [])
    for name in sorted(by_id.keys() - {version.id for version in spared}):
        if not re.fullmatch(RUN_ID, name):
            continue
        folder, entries = places.versions / name, by_id[name]
        version: Version | None = load(folder / "version.json")
        if version and kept is None:
            spared.append(version)  # the published one is lost, so this may be the last good result
            continue
        ours = {"version.json", *(version.files() if version else ())}
        doomed = [e for e in entries if _final_name(str(e.path.below(folder))) in ours]
        # version.json says which files are ours, so it outlasts them.
        content = [entry for entry in doomed if entry.path != folder / "version.json"]
        waste += _grouped("version", folder, content, entries)
        if rest := [entry for entry in doomed if entry.path == folder / "version.json"]:
            last = folder if len(doomed) == len(entries) else rest[0].path
            waste.append(Waste("version", last, 1, rest[0].size))
        elif doomed and len(doomed) == len(entries):
            waste.append(Waste("version", folder, 0, 0))
    return waste, spared


def _steps(root: StorePath, needed: Collection[str]) -> list[Waste]:
    """A needed manifest may list pieces in other steps' folders: those of files parsed before."""
    entries = {str(entry.path.below(root)): entry for entry in root.walk()}
    listed = {name for step in needed if (name := f"{step}/{MANIFEST}") in entries}
    for name in list(listed):
        manifest: Manifest | None = load(root / name)
        if manifest:
            listed.update(piece.path for piece in manifest.pieces())
            listed.add(name.replace(MANIFEST, f"{manifest.attempt}/spec.json"))
    for step in needed:
        name = f"{step}/{CHECKPOINT}"
        if name in entries and f"{step}/{MANIFEST}" not in listed and (last := load(root / name)):
            listed.update([name, *(piece.path for piece in last["part"].pieces.values())])
    doomed = [
        entry
        for name, entry in entries.items()
        if name not in listed and _STEP_FILE.fullmatch(_final_name(name))
    ]
    return _grouped("step output", root, doomed, entries.values())


def _drafts(places: Places) -> Iterator[Waste]:
    """Other workflows may be writing in OUT, so there only drafts of our own results count."""
    if places.out.url.startswith("s3://"):  # it has none, and a listing of OUT could be long
        return
    copies = load_table(places.copies)
    parts = {part for name in copies for part in name.split("/")[:-1]}
    searches: list[tuple[StorePath, Collection[str], Callable[[str], object]]] = [
        (places.out, parts, lambda name: name in copies),
        (places.state, ["runs"], _STATE_FILE.fullmatch),
        (places.rejects, [], re.compile(r"\w+\.tsv").fullmatch),
    ]
    for folder, inner, is_ours in searches:
        for entry in folder.walk(_all_but_drafts_and(inner)):
            name = str(entry.path.below(folder))
            if name != _final_name(name) and is_ours(_final_name(name)):
                yield Waste("draft", entry.path, 1, entry.size)


def _all_but_drafts_and(folders: Collection[str]) -> Callable[[str], bool]:
    return lambda name: name not in folders and not _DRAFT.match(name)


def _final_name(name: str) -> str:
    """What a draft would have been called once it was whole."""
    return _DRAFT.sub(r"\1\2", name)


def _grouped(
    kind: str, root: StorePath, doomed: Collection[Entry], everything: Collection[Entry]
) -> list[Waste]:
    """Each doomed file under the highest folder below `root` in which no file stays."""

    def lineage(entry: Entry) -> list[str]:
        names = str(entry.path.below(root)).split("/")
        return ["/".join(names[: depth + 1]) for depth in range(len(names))]

    if not doomed:
        return []
    occupied = {name for entry in set(everything) - set(doomed) for name in lineage(entry)}
    groups = defaultdict(list)
    for entry in doomed:
        groups[next(name for name in lineage(entry) if name not in occupied)].append(entry.size)
    return [
        Waste(kind, root / name, len(sizes), sum(sizes)) for name, sizes in sorted(groups.items())
    ]
