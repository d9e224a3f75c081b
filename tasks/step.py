"""The base of all steps: a Luigi task that runs one job, and only when its output is stale."""

from __future__ import annotations

import pkgutil
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import luigi

from mr.errors import RunError
from mr.records import FORMAT_VERSION, Manifest, Part, Piece, Source, to_json
from mr.store import StorePath
from tasks import console
from tasks.base import OwnTask
from tasks.causes import what_changed
from tasks.runners.base import Watcher
from tasks.sources import require_unchanged
from tasks.state import load, save, short_hash

if TYPE_CHECKING:
    from tasks.run import Run

MANIFEST = "manifest.json"
CHECKPOINT = "checkpoint.json"  # of a step that runs many jobs: the "part" that it goes on from


class ManifestTarget(luigi.Target):  # type: ignore[misc]
    def __init__(self, path: StorePath) -> None:
        self.path = path

    def __str__(self) -> str:
        return self.path.url

    def exists(self) -> bool:
        return self.path.stat() is not None


class Step(OwnTask):
    """Made by `Step.of(run, **inputs)`. The job gets each input as an attribute of that name.

    An input is an upstream step (the job gets its manifest), a Source, or a setting. All of them
    go into the fingerprint, so nothing that only affects speed may be among them.
    """

    job: ClassVar[str]  # module:class, imported only if the step has to run
    version: ClassVar[int] = 1  # raise it when the same inputs would give another output
    keeps: ClassVar[tuple[str, ...]] = ()  # pieces that a published version holds on to

    fingerprint = luigi.Parameter()
    out = luigi.Parameter()
    workflow = luigi.Parameter()

    context: Run
    upstream: dict[str, Step]
    sources: dict[str, Source]
    settings: dict[str, Any]
    recipe: dict[str, Any]
    _fresh: Manifest | None

    @classmethod
    def of(cls, run: Run, **inputs: Any) -> Self:
        upstream = {name: value for name, value in inputs.items() if isinstance(value, Step)}
        sources = {name: value for name, value in inputs.items() if isinstance(value, Source)}
        settings = {name: inputs[name] for name in inputs.keys() - upstream.keys() - sources.keys()}
        recipe = {
            "version": cls.version,
            "settings": settings,
            "upstream": {name: step.fingerprint for name, step in upstream.items()},
            "sources": {
                name: short_hash(sorted(file.digest for file in source.files))
                for name, source in sources.items()
            },
        }
        fingerprint = short_hash([cls.__name__, recipe])
        step = cls(fingerprint=fingerprint, out=run.places.out.url, workflow=run.places.workflow)
        step.context, step.recipe, step._fresh = run, recipe, None
        step.upstream, step.sources, step.settings = upstream, sources, settings
        step.caption = run.caption
        run.steps.setdefault(fingerprint, step)
        return step

    @property
    def place(self) -> str:
        return f"{type(self).__name__}/{self.fingerprint}"

    @property
    def folder(self) -> StorePath:
        return self.context.places.steps / self.place

    def requires(self) -> dict[str, Step]:
        return self.upstream

    def output(self) -> ManifestTarget:
        return ManifestTarget(self.folder / MANIFEST)

    def objection(self, manifest: Manifest) -> RunError | None:
        """Why the run must not go on from this output, which stays stored all the same."""
        return None

    def extra_inputs(self) -> dict[str, Any]:
        """Help for the job that cannot change its result."""
        return {}

    def why_stale(self) -> str | None:
        """None if the stored output can be reused. Planning and running both ask here."""
        if self._fresh:
            return None
        manifest: Manifest | None = load(self.output().path)
        if manifest is None:
            return what_changed(self)
        for name, step in self.upstream.items():
            if step.why_stale() or step.manifest().attempt != manifest.upstream_attempts[name]:
                return f"follows {step.label}"
        if damaged := damaged_pieces(self.context.places.steps, manifest.pieces()):
            return f"its file {damaged[0].path.rpartition('/')[2]} is missing or damaged"
        self._fresh = manifest
        return None

    def manifest(self) -> Manifest:
        if reason := self.why_stale():
            raise RunError(f"The output of {self.label} is gone ({reason}). Run again.")
        assert self._fresh
        return self._fresh

    def is_done(self) -> bool:
        # Luigi stops at the first complete task, so an objection upstream must show here too.
        return not self.why_stale() and not any(
            step.objection(step.manifest()) for step in self.lineage()
        )

    def lineage(self) -> list[Step]:
        """This step and all that it depends on."""
        found, waiting = {}, [self]
        while waiting:
            step = waiting.pop()
            if step.fingerprint not in found:
                found[step.fingerprint] = step
                waiting.extend(step.upstream.values())
        return list(found.values())

    def work(self) -> None:
        if reason := self.why_stale():
            self.tell_status(f"Running: {reason}")
            self.tell_progress(0)
            with console.progress(self.label, reason, self.tell_progress) as advance:
                self._attempt(Watcher(advance, lambda url: self.tell("set_tracking_url", url)))
            self.tell_progress(1)
        if objection := self.objection(self.manifest()):
            raise objection

    def status_text(self) -> str:
        counters = sorted(self.manifest().counters().items())
        return "\n".join(f"{name}: {count:,}" for name, count in counters)

    def note_failure(self, error: BaseException) -> None:
        self.context.note_failure(error)

    def _attempt(self, watcher: Watcher) -> None:
        started, name = time.monotonic(), f"attempt-{secrets.token_hex(6)}"
        upstream = {input_name: step.manifest() for input_name, step in self.upstream.items()}
        try:
            try:
                parts = self._run_job(self.folder / name, upstream, watcher)
            finally:
                require_unchanged(self.sources.values())
            self.context.lock.check()
        except BaseException:
            with suppress(OSError):
                (self.folder / name).delete()
                if not any(self.folder.walk()):
                    self.folder.delete()
            raise
        manifest = Manifest(
            format=FORMAT_VERSION,
            step=self.label,
            fingerprint=self.fingerprint,
            recipe=self.recipe,
            attempt=name,
            upstream_attempts={input_name: m.attempt for input_name, m in upstream.items()},
            run=self.context.id,
            seconds=round(time.monotonic() - started, 3),
            parts=sorted(parts, key=lambda part: (part.kind, part.key)),
        )
        save(self.output().path, manifest)

    def _run_job(
        self, attempt: StorePath, upstream: dict[str, Manifest], watcher: Watcher
    ) -> list[Part]:
        runner = self.context.runner
        manifests = {name: _condensed(manifest) for name, manifest in upstream.items()}
        inputs = manifests | self.sources | self.settings | self.extra_inputs()
        root, resources = self.context.places.steps.url, runner.resources()
        with (attempt / "spec.json").create(durable=False) as file:
            file.write(to_json({"root": root, "resources": resources, "inputs": inputs}).encode())
        job = pkgutil.resolve_name(self.job)(["--job", self.job, "--attempt", attempt.url])
        job.load_spec()
        splits = job.splits()
        return [*job.reused_parts(), *(runner.run(job, splits, watcher) if splits else [])]


def _condensed(manifest: Manifest) -> Manifest:
    """Every task reads its inputs, and of many files' accounts it needs only the totals."""
    accounts: list[Part] = []
    others: list[Part] = []
    for part in manifest.parts:
        (accounts if part.kind == "lines" and not part.pieces else others).append(part)
    if accounts:
        others.append(Part("lines", counters=dict(replace(manifest, parts=accounts).counters())))
    return replace(manifest, parts=others)


def damaged_pieces(root: StorePath, pieces: Iterable[Piece]) -> list[Piece]:
    """Those that are missing or have the wrong size, from one listing of each folder."""
    pieces = list(pieces)
    folders = {piece.path.rpartition("/")[0] for piece in pieces}
    sizes = {entry.path.below(root): entry.size for f in folders for entry in (root / f).walk()}
    return [piece for piece in pieces if sizes.get(piece.path) != piece.size]
