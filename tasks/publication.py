"""Making a version of a finished run, and copying its results into OUT."""

from __future__ import annotations

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING

from mr.records import FORMAT_VERSION, Manifest
from mr.store import Lock
from tasks.history import TIME_FORMAT
from tasks.rejects import count_reasons
from tasks.state import Places, load_table, save, save_table
from tasks.versions import Version

if TYPE_CHECKING:
    from tasks.run import Run
    from tasks.step import Step

_COPIES_AT_ONCE = 4


def draft_version(run: Run) -> Version:
    manifests = {step.label: step.manifest() for step in run.steps.values()}
    return Version(
        format=FORMAT_VERSION,
        id=run.id,
        workflow=run.places.workflow,
        fingerprint=run.fingerprint(),
        created=time.strftime(TIME_FORMAT, time.gmtime()),
        results={name: piece.size for name, piece in run.results().items()},
        counters=dict(run.counters()),
        recipes={step.label: step.recipe for step in run.steps.values()},
        seconds={label: m.seconds for label, m in manifests.items() if m.run == run.id},
        spared={label: m.seconds for label, m in manifests.items() if m.run != run.id},
        follows={
            step.label: [other.label for other in step.upstream.values()]
            for step in run.steps.values()
        },
        rejects={
            option: count_reasons(accounts, run.places.steps)
            for option, accounts in run.accounts().items()
        },
        previous=run.published.id if run.published else None,
        kept={step.label: _kept(step) for step in run.steps.values() if step.keeps},
        steps=[step.place for step in run.steps.values()],
        digests={
            option: {file.url: file.digest for file in source.files}
            for option, source in run.sources.items()
        },
        date=run.date,
        days=run.days,
    )


def _kept(step: Step) -> Manifest:
    manifest = step.manifest()
    parts = [
        replace(part, pieces=pieces)
        for part in manifest.parts
        if (pieces := {name: piece for name, piece in part.pieces.items() if name in step.keeps})
    ]
    return replace(manifest, parts=parts)


def store_version(run: Run, version: Version) -> None:
    steps, folder = run.places.steps, version.folder(run.places)
    save(folder / "version.json", version)  # first, so that pruning knows a killed run's files
    for name, piece in run.results().items():
        (steps / piece.path).share_with(folder / name, durable=True)
    for manifest in version.kept.values():
        for piece in manifest.pieces():
            (steps / piece.path).share_with(folder / "steps" / piece.path)


def stale_copies(places: Places, version: Version) -> list[str]:
    """The flat files in OUT that are not, or no longer, copies from this version."""
    copies = load_table(places.copies)

    def is_current(name: str) -> bool:
        entry = (places.out / name).stat()
        return entry is not None and copies.get(name) == [version.id, entry.stamp]

    return sorted(name for name in copies.keys() | version.results.keys() if not is_current(name))


def refresh_copies(places: Places, version: Version, lock: Lock) -> None:
    copies, stale = load_table(places.copies), stale_copies(places, version)
    if version.results.keys() - copies.keys():
        # Claimed first, so that no later run takes a result of ours for a source.
        save_table(places.copies, dict.fromkeys(version.results) | copies)

    def refresh(name: str) -> None:
        lock.check()
        copy = places.out / name
        if name in version.results:
            (version.folder(places) / name).copy_to(copy)
            copies[name] = [version.id, entry.stamp] if (entry := copy.stat()) else None
        else:
            copy.delete()
            del copies[name]

    if stale:
        with ThreadPoolExecutor(_COPIES_AT_ONCE) as pool:
            list(pool.map(refresh, stale))
        save_table(places.copies, copies)
