"""The base of all steps: a Luigi task that runs one job, and only when its output is stale."""

from __future__ import annotations

import pkgutil
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar, Self

import luigi

from mr.errors import RunError
from mr.records import FORMAT_VERSION, Manifest, Part, Piece, Source, to_json
from mr.store import StorePath
from tasks import console
from tasks.runners.base import Watcher
from tasks.sources import require_unchanged
from tasks.state import load, save, short_hash

if TYPE_CHECKING:
    from tasks.run import Run

MANIFEST = "manifest.json"


class ManifestTarget(luigi.Target):  # type: ignore[misc]
    def __init__(self, path: StorePath) -> None:
        self.path = path

    def __str__(self) -> str:
        return self.path.url

    def exists(self) -> bool:
        return self.path.stat() is not None


class Step(luigi.Task):  # type: ignore[misc]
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
        run.steps.setdefault(fingerprint, step)
        return step

    @property
    def label(self) -> str:
        """Its name in messages. A class that a workflow uses twice should tell the two apart."""
        return type(self).__name__

    @property
    def folder(self) -> StorePath:
        return self.context.places.steps / type(self).__name__ / str(self.fingerprint)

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
            return self._what_changed()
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

    def _what_changed(self) -> str:
        published = self.context.published
        before = published.recipes.get(self.label) if published else None
        if before is None:
            return "no earlier output"
        changes = [f"{name} changed" for name in _differing(before, self.recipe, "sources")]
        for name in _differing(before, self.recipe, "settings"):
            old, new = before["settings"].get(name), self.settings[name]
            plain = isinstance(new, str | int | float)
            changes.append(f"{name} changed" + (f" from {old} to {new}" if plain else ""))
        if before["version"] != self.version:
            changes.append("this release computes it differently")
        followed = [self.upstream[n].label for n in _differing(before, self.recipe, "upstream")]
        return ", ".join(changes) or (f"follows {followed[-1]}" if followed else "output is gone")

    def complete(self) -> bool:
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

    def run(self) -> None:
        if reason := self.why_stale():
            self._tell("set_status_message", f"Running: {reason}")
            with console.progress(self.label, reason, self._tell_progress) as advance:
                self._attempt(Watcher(advance, lambda url: self._tell("set_tracking_url", url)))
        manifest = self.manifest()
        counters = sorted(manifest.counters().items())
        self._tell("set_status_message", "\n".join(f"{name}: {n:,}" for name, n in counters))
        if objection := self.objection(manifest):
            raise objection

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
        inputs = upstream | self.sources | self.settings | self.extra_inputs()
        root, resources = self.context.places.steps.url, runner.resources()
        with (attempt / "spec.json").create(durable=False) as file:
            file.write(to_json({"root": root, "resources": resources, "inputs": inputs}).encode())
        job = pkgutil.resolve_name(self.job)(["--job", self.job, "--attempt", attempt.url])
        job.load_spec()
        splits = job.splits()
        return [*job.reused_parts(), *(runner.run(job, splits, watcher) if splits else [])]

    def _tell(self, callback: str, value: Any) -> None:
        """Luigi lends a running task these callbacks to its scheduler."""
        if report := getattr(self, callback, None):
            report(value)

    def _tell_progress(self, share: float) -> None:
        self._tell("set_progress_percentage", round(100 * share))


def damaged_pieces(root: StorePath, pieces: Iterable[Piece]) -> list[Piece]:
    """Those that are missing or have the wrong size, from one listing of each folder."""
    pieces = list(pieces)
    folders = {piece.path.rpartition("/")[0] for piece in pieces}
    sizes = {entry.path.below(root): entry.size for f in folders for entry in (root / f).walk()}
    return [piece for piece in pieces if sizes.get(piece.path) != piece.size]


def _differing(before: dict[str, Any], now: dict[str, Any], section: str) -> list[str]:
    old, new = before[section], now[section]
    return [name for name in new if to_json(old.get(name)) != to_json(new[name])]
