"""Carries out the arguments of a `hadoop-streaming` step whose files are on S3.

Each task is a process of its own, in a folder that holds only what the step uploaded.
"""

import argparse
import shlex
import shutil
import subprocess
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mr.store import locate


class StepFailed(Exception):
    pass


class StreamingStep:
    def __init__(self, arguments, node, environment, attempts=1):
        """With several `attempts`, each task runs that often and only its last output counts."""
        parser = argparse.ArgumentParser(allow_abbrev=False)
        parser.add_argument("program", choices=["hadoop-streaming"])
        for option in ("-files", "-output", "-mapper", "-reducer"):
            parser.add_argument(option)
        for option in ("-D", "-cmdenv", "-input"):
            parser.add_argument(option, action="append", default=[])
        self.options, unknown = parser.parse_known_args(arguments)
        assert not unknown, f"the harness does not know {unknown}"
        self.jobconf = dict(setting.split("=", 1) for setting in self.options.D)
        self.environment = {
            **environment,
            **{name.replace(".", "_"): value for name, value in self.jobconf.items()},
            **dict(setting.split("=", 1) for setting in self.options.cmdenv),
        }
        self.node, self.attempts = node, attempts

    def run(self):
        output = locate(self.options.output)
        if any(output.walk()):
            raise StepFailed(f"Output directory {output} already exists")
        self.cache = Path(tempfile.mkdtemp(dir=self.node))
        for file in self.options.files.split(","):
            url, _, name = file.partition("#")
            (self.cache / name).write_bytes(_on_s3(url).read_bytes())
        splits = [entry.path for url in self.options.input for entry in _files(_on_s3(url))]
        if not splits:
            raise StepFailed("Input path does not exist")
        results = self._tasks(self.options.mapper, [split.read_bytes() for split in splits])
        if self.options.reducer:
            reducers = int(self.jobconf.get("mapreduce.job.reduces", 1))
            results = self._tasks(self.options.reducer, _shuffled(results, reducers))
        for number, result in enumerate(results):
            (output / f"part-{number:05}").write_bytes(result)
        (output / "_SUCCESS").write_bytes(b"")

    def _tasks(self, command, inputs):
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(lambda content: self._task(command, content), inputs))

    def _task(self, command, content):
        for _ in range(self.attempts):
            with tempfile.TemporaryDirectory(dir=self.node) as folder:
                shutil.copytree(self.cache, folder, dirs_exist_ok=True)
                done = subprocess.run(
                    shlex.split(command),
                    input=content,
                    capture_output=True,
                    cwd=folder,
                    env=self.environment,
                )
            if done.returncode:
                raise StepFailed(done.stderr.decode())
        return done.stdout


def _on_s3(url):
    assert url.startswith("s3://"), f"an EMR node cannot see {url}"
    return locate(url)


def _files(path):
    return [path.stat()] if path.stat() else path.walk(lambda name: name[0] in "._")


def _shuffled(outputs, reducers):
    partitions = [[] for _ in range(reducers)]
    for line in b"".join(outputs).splitlines(keepends=True):
        partitions[zlib.crc32(_key(line)) % reducers].append(line)
    return [b"".join(sorted(lines, key=_key)) for lines in partitions]


def _key(line):
    return line.partition(b"\t")[0]
