"""Running workflows as a user would, and reading what they leave."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from luigi.cmdline import luigi_run

from mr.records import from_json
from workflow.cli import main

ROOT = Path(__file__).parent.parent
REAL_DATA = Path(os.environ.get("ALSOLIKED_TEST_DATA", ROOT.parent / "shared" / "data"))
LUIGI = [str(Path(sys.executable).with_name("luigi")), "--module", "workflow"]


def real_data(name):
    """A file of a public data set. Those are not ours to ship, so without it the test skips."""
    if not (REAL_DATA / name).exists():
        pytest.skip(f"{name} is not in $ALSOLIKED_TEST_DATA")
    return REAL_DATA / name


def flags(options):
    """min_common=3 is --min-common 3, accept=True is --accept, and None is left out."""
    words = []
    for name, value in options.items():
        if value is not None:
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return words


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def ran(self):
        """The steps that were computed, in order."""
        return re.findall(r"^\S+ \S+ (.+): done in ", self.stderr, re.MULTILINE)

    @property
    def error(self):
        """The one message of a failed run."""
        assert self.status != 0
        assert "Traceback" not in self.stderr, self.stderr
        _, message = self.stderr.split("error: ")
        return message


class Workspace:
    def __init__(self, folder, capture):
        self.folder, self.out, self._capture = folder, folder / "out", capture

    def write(self, name, content):
        """`content` is bytes, text, or rows to separate with tabs."""
        if not isinstance(content, str | bytes):
            content = "".join("\t".join(map(str, row)) + "\n" for row in content)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def attempt(self, workflow, **options):
        """The `luigi` command, within this process."""
        self._capture.readouterr()
        with pytest.raises(SystemExit) as stopped:
            luigi_run(["--module", "workflow", workflow, *flags({"out": self.out} | options)])
        return Outcome(stopped.value.code, *self._capture.readouterr())

    def run(self, workflow, **options):
        outcome = self.attempt(workflow, **options)
        assert outcome.status == 0, outcome.stderr
        return outcome

    def alsoliked(self, *words):
        """The `alsoliked` command, within this process."""
        self._capture.readouterr()
        try:
            status = main([str(word) for word in words])
        except SystemExit as stopped:
            status = stopped.code
        return Outcome(status, *self._capture.readouterr())

    def json(self, *words):
        outcome = self.alsoliked(*words, "--json")
        assert outcome.status == 0, outcome.stderr
        return json.loads(outcome.stdout)

    def command(self, workflow, **options):
        return [*LUIGI, workflow, *flags({"out": self.out} | options)]

    def in_subprocess(self, workflow, *, env=None, **options):
        done = subprocess.run(
            self.command(workflow, **options),
            capture_output=True,
            text=True,
            cwd=self.folder,
            env=os.environ | (env or {}),
            timeout=300,
            check=False,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def manifests(self, workflow):
        paths = (self.out / "_alsoliked" / workflow / "steps").glob("*/*/manifest.json")
        return [from_json(path.read_bytes()) for path in paths]

    def tsv(self, name, out=None):
        text = (Path(out or self.out) / name).read_bytes().decode()
        return [line.split("\t") for line in text.split("\n")[:-1]]

    def parquet(self, name, out=None):
        table = pq.read_table(Path(out or self.out) / name)
        return list(zip(*(column.to_pylist() for column in table.columns), strict=True))
