"""Run benchmark suites, and write their tables and chart into docs/performance.md."""

import argparse
import importlib
import os
import pkgutil
import tempfile
from pathlib import Path

from benchmarks import suites
from benchmarks.harness import Bench
from benchmarks.page import write_chart, write_table


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"by default all: {' '.join(names)}")
    parser.add_argument("--repeats", type=int, default=3, help="of each command under 10 s")
    parser.add_argument("--seed", type=int, default=11, help="of the generated inputs")
    parser.add_argument("--inputs", type=Path, default=Path("build/bench"), help="kept for reuse")
    parser.add_argument("--no-docs", action="store_true", help="only print the tables")
    args = parser.parse_args()
    if unknown := set(args.suites) - set(names):
        parser.error(f"no suite called {', '.join(unknown)}")

    args.inputs.mkdir(parents=True, exist_ok=True)
    for name in args.suites or names:
        with tempfile.TemporaryDirectory(dir=args.inputs) as scratch:
            bench = Bench(args.inputs.resolve(), Path(scratch).resolve(), args.repeats, args.seed)
            os.environ["NUMBA_CACHE_DIR"] = str(bench.kernels)
            importlib.import_module(f"benchmarks.suites.{name}").run(bench)
        print(bench.table())
        if not args.no_docs:
            write_table(name, bench.table())
            write_chart()


if __name__ == "__main__":
    main()
