"""KMeans on generated clouds, beside scikit-learn and record-at-a-time mrjob."""

from pathlib import Path

from benchmarks.harness import Bench, Command, Measured
from benchmarks.inputs.points import write_points
from benchmarks.slices import record_at_a_time

ITERATIONS = 20  # too few for either side to converge, so both do the same work


def ours(bench: Bench, points: Path, k: int) -> Command:
    return bench.workflow("KMeans", points, "--k", k, "--max-iterations", ITERATIONS)


def beside_scikit_learn(bench: Bench, count: int, dimensions: int, k: int) -> tuple[Path, Measured]:
    points = bench.input(
        f"points-{count}x{dimensions}.csv", lambda p: write_points(p, count, dimensions, bench.seed)
    )
    peer = {"scikit-learn": bench.time(bench.peer("kmeans", points, bench.out, k, ITERATIONS))}
    case = f"{count:,} points of {dimensions} dimensions, {points.stat().st_size / 1e6:.0f} MB"
    return points, bench.compare(f"{case}, k = {k}", ours(bench, points, k), peer)


def run(bench: Bench) -> None:
    points, measured = beside_scikit_learn(bench, 6_700_000, 8, 16)
    one = record_at_a_time(
        bench, "by_record_rows", "KMeansIteration", points, 15_000_000, "--k", 16
    )
    slow = {name: m._replace(seconds=m.seconds * ITERATIONS) for name, m in one.items()}
    bench.compare("The same, beside plain mrjob", measured, slow)
    bench.compare("The same, `--memory 400M`", [*ours(bench, points, 16), "--memory", "400M"])
    beside_scikit_learn(bench, 100_000, 128, 100)
    beside_scikit_learn(bench, 50_000, 2, 16)
