"""Timing a record-at-a-time mrjob program, which would take far too long on a whole input."""

from benchmarks.harness import Bench, Measured, measure


def record_at_a_time(
    bench: Bench, module: str, job: str, source: object, slice_bytes: int, *options: object
) -> dict[str, Measured]:
    """As a peer for `Bench.compare`: its time on the first lines, scaled up to the whole file.

    `python -m benchmarks.peers.MODULE JOB FILE OPTIONS...` must run the job. Its time on one line
    is start-up, which is counted only once.
    """
    piece, runs = bench.scratch / "slice.txt", []
    for wanted in (0, slice_bytes):
        with open(str(source), "rb") as file:
            size = piece.write_bytes(file.read(wanted) + file.readline())
            whole = file.seek(0, 2)
        runs.append(measure(bench.peer(module, job, piece, *options)))
    start_up, sliced = runs
    seconds = start_up.seconds + (sliced.seconds - start_up.seconds) * whole / size
    return {f"mrjob by record, from {size / 1e6:.1f} MB:": Measured(seconds, sliced.megabytes)}
