"""K-means: parsing, a start, Lloyd's iterations, and the clusters."""

import secrets
from typing import Any

from mr.errors import RunError
from mr.kmeans.options import PointOptions
from mr.records import FORMAT_VERSION, Manifest, Part
from mr.store import StorePath
from tasks import console
from tasks.parse import ParseTable
from tasks.run import Run
from tasks.runners.base import Watcher
from tasks.state import load, save
from tasks.step import CHECKPOINT, Step, damaged_pieces

USUAL_K = 8


class ParsePoints(ParseTable):
    """Each point's coordinates."""

    job = "mr.kmeans.parse:ParsePointsJob"

    def objection(self, manifest: Manifest) -> RunError | None:
        return super().objection(manifest) or self._mismatch(manifest.of_kind("points"))

    def _mismatch(self, parts: list[Part]) -> RunError | None:
        urls = {file.digest: file.url for file in self.sources["source"].files}
        for fact in ("dimensions", "names"):
            found = {str(p.facts[fact]): urls[p.key[1]] for p in parts if p.facts[fact]}
            if len(found) > 1:
                both = " and ".join(f"{value} in {url}" for value, url in list(found.items())[:2])
                return RunError(f"The points' {fact} differ: {both}. Choose with --columns.")
        return None


class RoughCentres(Step):
    """k-means++ on an even sample."""

    job = "mr.kmeans.start:DrawCentresJob"


class StartingCentres(RoughCentres):
    """k-means++ on a sample that favours the points far from the rough centres."""


class GivenCentres(Step):
    """The centres of --start."""

    job = "mr.kmeans.parse:GivenCentresJob"


class Iterations(Step):
    """A MapReduce for each iteration. The latest is recorded, and a later run goes on from it."""

    job = "mr.kmeans.lloyd:IterationJob"
    _latest: Part

    def extra_inputs(self) -> dict[str, Any]:
        return {"latest": self._latest}

    def _run_job(
        self, attempt: StorePath, upstream: dict[str, Manifest], watcher: Watcher
    ) -> list[Part]:
        root, record = self.context.places.steps, self.folder / CHECKPOINT
        self._latest, earlier = upstream["start"].part("centres"), load(record)
        if earlier and not damaged_pieces(root, earlier["part"].pieces.values()):
            self._latest = earlier["part"]
            console.say(f"{self.label}: going on after iteration {self._done}")
        while not self._finished():
            before, share = self._latest, 0.05 * 0.95**self._done  # nobody knows how many it takes
            (self._latest,) = super()._run_job(
                self.folder / f"attempt-{secrets.token_hex(6)}", upstream, _scaled(watcher, share)
            )
            self.context.lock.check()
            save(record, {"format": FORMAT_VERSION, "part": self._latest})
            if self._done > 1:
                (root / before.pieces["centres"].path.rpartition("/")[0]).delete()
        return [self._latest]

    @property
    def _done(self) -> int:
        return self._latest.counters.get("iterations", 0)

    def _finished(self) -> bool:
        return self._done > 0 and bool(
            self._latest.facts["shift"] <= self.settings["tolerance"]
            or self._done >= self.settings["max_iterations"]
        )


class Clusters(Step):
    """Each point's cluster, the centres, and the plot."""

    job = "mr.kmeans.clusters:ClustersJob"


def kmeans(
    run: Run, options: PointOptions, k: int | None, seed: str, tolerance: float, max_iterations: int
) -> Clusters:
    source = run.sources["source"]
    points = ParsePoints.of(run, source=source, point_options=options)
    if run.sources["start"].files:
        start: Step = GivenCentres.of(run, points=points, start=run.sources["start"], k=k)
    else:
        rough = RoughCentres.of(run, points=points, k=k or USUAL_K, seed=seed, rough=None)
        start = StartingCentres.of(run, points=points, k=k or USUAL_K, seed=seed, rough=rough)
    iterations = Iterations.of(
        run, points=points, start=start, tolerance=tolerance, max_iterations=max_iterations
    )
    order = [file.digest for file in source.files]
    return Clusters.of(run, points=points, start=start, iterations=iterations, order=order)


def _scaled(watcher: Watcher, factor: float) -> Watcher:
    return Watcher(lambda share: watcher.advance(share * factor), watcher.link)
