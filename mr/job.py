"""The base of all jobs: an MRJob whose records name blocks of columns in the store."""

from __future__ import annotations

import itertools
import math
import os
import secrets
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, BinaryIO, ClassVar, TypeVar

from mrjob.job import MRJob
from mrjob.step import MRStep

from mr.arrays import ArrayFile, write_arrays
from mr.columns import Array, Texts
from mr.errors import RunError, describe
from mr.records import Part, Piece, Resources, from_json, to_json
from mr.store import StorePath, locate

Item = TypeVar("Item")
Result = TypeVar("Result")
Pairs = Iterator[tuple[Any, Any]]


class RecordProtocol:
    """key TAB value, as JSON. mrjob's own JSON protocol changes with what is installed."""

    def read(self, line: bytes) -> tuple[Any, Any]:
        key, _, value = line.partition(b"\t")
        return from_json(key), from_json(value)

    def write(self, key: Any, value: Any) -> bytes:
        return f"{to_json(key)}\t{to_json(value)}".encode()


class BlockJob(MRJob):  # type: ignore[misc]
    """A subclass declares its inputs as annotated attributes and defines up to three methods.

        splits()                  on the driver: one small record for each map task
        map_split(split)          yields (key, value) pairs; in a map-only job, Parts
        reduce_key(key, values)   yields Parts

    A map task with a reducer after it may yield Parts too, and they pass through. Values reach a
    reducer in no particular order. Any task may run twice, so it writes only through `create`.
    """

    INPUT_PROTOCOL = INTERNAL_PROTOCOL = OUTPUT_PROTOCOL = RecordProtocol

    # Set while the inline runner is at work. Other runners' tasks report through the store.
    on_progress: ClassVar[Callable[[float], None] | None] = None
    _arguments: ClassVar[tuple[Any, set[str]] | None] = None

    root: StorePath  # the folder of all steps
    attempt: StorePath
    resources: Resources

    def splits(self) -> Sequence[Any]:
        raise NotImplementedError

    def map_split(self, split: Any) -> Iterable[Any]:
        raise NotImplementedError

    def reduce_key(self, key: Any, values: list[Any]) -> Iterable[Part]:
        raise NotImplementedError

    def reused_parts(self) -> list[Part]:
        """Parts of earlier attempts that this one adopts instead of computing them."""
        return []

    @classmethod
    def mr_job_script(cls) -> str:
        return os.path.join(os.path.dirname(__file__), "launch.py")

    def configure_args(self) -> None:
        # A job is made four times for each run of it, and mrjob has hundreds of options to set up.
        if BlockJob._arguments:
            self.arg_parser, self._passthru_arg_dests = BlockJob._arguments
            return
        super().configure_args()
        self.add_passthru_arg("--job", help="this class, as module:name")
        self.add_passthru_arg("--attempt", help="the folder that holds this attempt's spec.json")
        BlockJob._arguments = self.arg_parser, self._passthru_arg_dests

    def steps(self) -> list[MRStep]:
        if type(self).reduce_key is BlockJob.reduce_key:
            return [MRStep(mapper=self._map)]
        return [MRStep(mapper=self._map, reducer=self._reduce)]

    def execute(self) -> None:
        """Records go to standard output, so a job's own `print` must go elsewhere."""
        self.sandbox(self.stdin, self.stdout, self.stderr)
        with redirect_stdout(sys.__stderr__):
            super().execute()

    def load_spec(self) -> None:
        """Take on the inputs that the driver stored for this attempt."""
        self.attempt = locate(self.options.attempt)
        spec = from_json((self.attempt / "spec.json").read_bytes())
        self.root, self.resources = locate(spec["root"]), spec["resources"]
        for name, value in spec["inputs"].items():
            setattr(self, name, value)

    def _map(self, _: Any, split: Any) -> Pairs:
        with self._task():
            for output in self.map_split(split):
                yield (None, output) if isinstance(output, Part) else output

    def _reduce(self, key: Any, values: Iterable[Any]) -> Pairs:
        with self._task():
            for part in values if key is None else self.reduce_key(key, list(values)):
                yield None, part

    @contextmanager
    def _task(self) -> Iterator[None]:
        if not hasattr(self, "attempt"):
            self.load_spec()
        try:
            yield
        except Exception as error:
            # Runners differ in what they show of a task's log, so the error goes to the store.
            known = isinstance(error, RunError | OSError | MemoryError)
            report = {
                "message": describe(error) if known else traceback.format_exc(),
                "exit_status": getattr(error, "exit_status", 1),
            }
            with suppress(OSError):
                path = self.attempt / f"errors/{secrets.token_hex(6)}.json"
                path.write_bytes(to_json(report).encode())
            raise

    def advance(self, share: float) -> None:
        """Report that `share` more of the whole job is done."""
        if BlockJob.on_progress:
            BlockJob.on_progress(share)
            return
        self.set_status("working")  # Hadoop ends a task that stays silent
        self._unreported = getattr(self, "_unreported", 0.0) + share
        if self._unreported >= 0.01:
            name = f"progress/{secrets.token_hex(6)}-{round(self._unreported * 1e6)}"
            self._unreported = 0.0
            with (self.attempt / name).create(durable=False):
                pass

    @contextmanager
    def create(self, name: str, pieces: dict[str, Piece]) -> Iterator[BinaryIO]:
        """Write a new file that no other task attempt can touch, and note it as `pieces[name]`."""
        path = self.attempt / f"{secrets.token_hex(6)}-{name.replace('/', '-')}"
        with path.create(durable=False) as file:
            yield file
            size = file.tell()
        pieces[name] = Piece(str(path.below(self.root)), size)

    def write(self, name: str, columns: Mapping[str, Array | Texts]) -> Piece:
        pieces: dict[str, Piece] = {}
        with self.create(name, pieces) as file:
            write_arrays(file, columns)
        return pieces[name]

    def read(self, piece: Piece) -> ArrayFile:
        return ArrayFile(self.root / piece.path)

    def in_threads(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """`work` on each item, in order. Kernels, Arrow and NumPy release the GIL."""
        pool = ThreadPoolExecutor(self.resources.threads)
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)

    def shared_out(self, items: Sequence[Item], at_least: int = 1) -> list[list[Item]]:
        """`items` in consecutive runs, one for each task."""
        tasks = min(max(self.resources.tasks, at_least), len(items))
        bounds = [math.ceil(task * len(items) / max(tasks, 1)) for task in range(tasks + 1)]
        return [list(items[start:stop]) for start, stop in itertools.pairwise(bounds)]
