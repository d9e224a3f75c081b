"""Measuring whole commands: wall-clock time, and the peak memory of all their processes."""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import psutil

Command = Sequence[object]
BIN = Path(sys.executable).parent
_LONG_SECONDS = 10
# A peer's NumPy must pick its own BLAS kernels, and everyone may cache bytecode.
_DROPPED = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")


class Measured(NamedTuple):
    seconds: float
    megabytes: float


def measure(command: Command, env: Mapping[str, str] | None = None) -> Measured:
    environment = {k: v for k, v in os.environ.items() if k not in _DROPPED} | dict(env or {})
    peak, over = 0, threading.Event()

    def sample(root: psutil.Process) -> None:
        nonlocal peak
        while not over.wait(0.05):
            with suppress(psutil.Error):
                family = [root, *root.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))

    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        child = psutil.Popen(list(map(str, command)), stdout=log, stderr=log, env=environment)
        threading.Thread(target=sample, args=(child,), daemon=True).start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        over.set()
        if status:
            log.seek(0)
            print(log.read().decode(errors="replace"), file=sys.stderr)
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), child.args)
    # A child's own high-water mark starts at its parent's, so below that it says nothing.
    if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
        peak = max(peak, usage.ru_maxrss * 1024)
    return Measured(seconds, peak / 1e6)


@dataclass
class Bench:
    """A suite's `run` makes its inputs with `input` and adds rows with `compare`."""

    inputs: Path
    scratch: Path
    repeats: int
    seed: int
    rows: list[str] = field(default_factory=list)

    @property
    def out(self) -> Path:
        """Where commands write. It is emptied before each timed run."""
        return self.scratch / "out"

    @property
    def kernels(self) -> Path:
        return self.inputs / "kernels"

    def input(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self.inputs / f"seed{self.seed}-{name}"
        if not path.exists():
            write(draft := self.scratch / name)
            draft.rename(path)
        return path

    def workflow(self, name: str, source: object, *options: object) -> Command:
        luigi = [BIN / "luigi", "--module", "workflow"]
        return [*luigi, name, "--source", source, "--out", self.out, *options]

    def peer(self, module: str, *arguments: object) -> Command:
        return [sys.executable, "-m", f"benchmarks.peers.{module}", *arguments]

    def time(self, command: Command, *, fresh: bool = True) -> Measured:
        """The median run's time and the highest peak, of runs that compiled no kernel.

        A long command runs once.
        """
        runs: list[Measured] = []
        while len(runs) < self.repeats and not (runs and runs[0].seconds > _LONG_SECONDS):
            if fresh:
                shutil.rmtree(self.out, ignore_errors=True)
                self.out.mkdir()
            compiled, run = set(self.kernels.rglob("*.nbc")), measure(command)
            if compiled == set(self.kernels.rglob("*.nbc")):
                runs.append(run)
        seconds, megabytes = zip(*runs, strict=True)
        return Measured(statistics.median(seconds), max(megabytes))

    def compare(
        self, case: str, ours: Command | Measured, peers: Mapping[str, Measured] | None = None
    ) -> Measured:
        """Add a row, with the ratio to the fastest of `peers`."""
        mine = ours if isinstance(ours, Measured) else self.time(ours)
        cells = [case, f"{mine.seconds:.2f} s", f"{mine.megabytes:,.0f} MB", "", ""]
        if peers:
            ranked = sorted(peers.items(), key=lambda peer: peer[1].seconds)
            shown = (f"{name} {m.seconds:.2f} s, {m.megabytes:,.0f} MB" for name, m in ranked)
            cells[3:] = "; ".join(shown), f"{ranked[0][1].seconds / mine.seconds:.2f}×"
        self.rows.append(f"| {' | '.join(cells)} |\n")
        print(self.rows[-1], end="", file=sys.stderr)
        return mine

    def table(self) -> str:
        head = "| Case | Time | Peak memory | Peers | Speed-up |\n|---|--:|--:|---|--:|\n"
        return head + "".join(self.rows)
