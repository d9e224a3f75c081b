"""A user's job, outside our packages, that reports on the workers or misbehaves as it is told."""

import os
import time
from importlib import import_module

import mrjob
import numpy as np

import mr
from mr.errors import UsageError
from mr.job import BlockJob
from mr.records import Part, Source
from mr.store import locate


class OwnJob(BlockJob):
    source: Source
    act: str

    def splits(self):
        return [[number, self.source.files[0]] for number in range(self.resources.tasks)]

    def map_split(self, split):
        number, file = split
        print("a stray line")
        if self.act == "refuse":
            raise UsageError(f"{file.url} is not to my taste.")
        if self.act == "import":
            import_module("a_rare_package")
        if self.act == "crash":
            os._exit(9)
        if self.act == "hang":
            (self.root / "hanging").write_bytes(b"")
            time.sleep(600)
        if self.act == "stumble" and not (self.root / "stumbled").stat():
            (self.root / "stumbled").write_bytes(b"")
            yield "all", self.write("numbers", {"numbers": np.array([1000])})
            raise OSError("The first attempt fails half-way.")
        values = np.array(locate(file.url).read_bytes().split(), np.int64)
        yield "all", self.write("numbers", {"numbers": values[number :: self.resources.tasks]})

    def reduce_key(self, key, values):
        total = sum(self.read(piece).array("numbers").sum() for piece in values)
        shipped = all(".zip/" in path for path in (__file__, mr.__file__, mrjob.__file__))
        pieces = {}
        with self.create("own.tsv", pieces) as file:
            file.write(f"total {total}, tasks {len(values)}, shipped {shipped}".encode())
        yield Part("result", pieces=pieces, counters={"result_rows": 1})
