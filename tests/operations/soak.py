"""Kill runs at random moments, while a reader checks all that is published.

python -m tests.operations.soak [--kills 200] [--users 300] [--seed 1]
"""

import argparse
import multiprocessing
import os
import random
import signal
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

from tasks.published import one_published
from tests.operations.scenes import (
    assert_whole,
    census,
    forked,
    ratings,
    run_related,
    status_of,
    what_readers_see,
)

WINDOWS = 4  # more than --keep, so that each input is new to OUT when its turn comes again


def soak(folder, kills, users, seed):
    rng, out = random.Random(seed), folder / "out"
    for day in range(1, WINDOWS + 2):
        (folder / f"2026-01-0{day}.tsv").write_text(ratings(day, users))

    def run(turn, into=out):
        window = {"source": folder / "{date}.tsv", "date": f"2026-01-0{turn % WINDOWS + 2}"}
        with open(folder / "log", "w") as log, redirect_stdout(log), redirect_stderr(log):
            run_related(**window, days=2, out=into, keep=2, accept=True)

    def finish(turn):
        started = time.monotonic()
        assert status_of(forked(lambda: run(turn))) == 0, (folder / "log").read_text()
        return time.monotonic() - started

    clean = []
    for turn in range(WINDOWS):  # in this process, which loads the kernels for all children
        with suppress(SystemExit):
            run(turn, folder / f"clean-{turn}")
        clean.append(what_readers_see(folder / f"clean-{turn}")[2])
    assert len(set(clean)) == WINDOWS
    seconds = min(finish(turn) for turn in range(WINDOWS))
    level = census(out)  # where no run was killed

    reads = multiprocessing.RawValue("l", 0)
    reader = forked(lambda: _keep_reading(out, clean, reads))
    turn = killed = 0
    try:
        while killed < kills:
            for _ in range(rng.choice([1, 1, 2])):  # the run that resumes may be killed too
                child = forked(lambda turn=turn: run(turn))
                time.sleep(rng.uniform(0, 1.2 * seconds))
                os.kill(child, signal.SIGKILL)
                status = status_of(child)
                assert status in (0, -signal.SIGKILL), (folder / "log").read_text()
                killed += status != 0
                seconds *= 1.03 if status else 0.85  # so that kills reach to a run's very end
                assert_whole(out, clean)
            finish(turn)
            wanted = clean[turn % WINDOWS]
            assert what_readers_see(out) == (*wanted, wanted)
            assert census(out) == level
            turn += 1
    finally:
        os.kill(reader, signal.SIGKILL)
        assert status_of(reader) == -signal.SIGKILL, "the reader saw a partial or mixed result"
    return killed, turn, reads.value


def _keep_reading(out, clean, reads):
    while True:
        before = one_published(str(out)).version.id
        try:
            assert_whole(out, clean)
        except (AssertionError, FileNotFoundError):
            if before in os.listdir(out / "_alsoliked/RelatedItems/versions"):
                raise  # else it was outrun by two whole runs
        reads.value += 1
        time.sleep(0.005)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name, default in {"kills": 200, "users": 300, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory() as folder:
        tempfile.tempdir = folder  # killed runs leave their temporary folders
        killed, turns, reads = soak(Path(folder), **vars(parser.parse_args()))
    print(f"{killed} kills, {turns} recoveries to a clean run's bytes, {reads} whole reads")


if __name__ == "__main__":
    main()
