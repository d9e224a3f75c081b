"""Running the docs' commands, and a user's own small workflow."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import LUIGI, ROOT, Outcome, flags

OWN_CODE = Path(__file__).with_name("own")
RELATED_STEPS = ["ParseRatings", "ItemCounts", "UserPostings", "PairSimilarities", "TopRelated"]


def documented(page, heading=None, language="sh"):
    """The code under a heading of a docs page, or above the first, without the installing."""
    sections = re.split(r"^## ", (ROOT / "docs" / page).read_text(), flags=re.MULTILINE)
    [section] = [s for s in sections if s.startswith(f"{heading}\n")] if heading else sections[:1]
    code = "".join(re.findall(f"```{language}\n(.*?)```", section, re.DOTALL))
    assert code
    return re.sub(r"^pip install .*\n", "", code, flags=re.MULTILINE)


def wait_for(condition, process):
    for _ in range(6000):
        if found := condition():
            return found
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)
    pytest.fail("it never happened")


class Terminal:
    """A shell in an empty folder, with the project's environment active."""

    def __init__(self, folder):
        self.folder, self._started = folder, []
        (folder / "deploy").symlink_to(ROOT / "deploy")
        (folder / "numbers.txt").write_text("1 2 3 4 5")

    def start(self, command):
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        process = subprocess.Popen(
            ["bash", "-ec", command] if isinstance(command, str) else command,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=self.folder,
            env=os.environ | {"PATH": path, "PYTHONPATH": str(OWN_CODE)},
            start_new_session=True,
            # If pytest was started in the background, its children would ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self._started.append(process)
        return process

    def finish(self, process):
        stdout, stderr = process.communicate(timeout=1500)
        return Outcome(process.returncode, stdout, stderr)

    def attempt(self, command):
        return self.finish(self.start(command))

    def run(self, command):
        outcome = self.attempt(command)
        assert outcome.status == 0, outcome.stderr
        return outcome

    def close(self):
        for process in self._started:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, 9)
                process.wait()


def own(runner, out, **options):
    """The command that sums numbers.txt."""
    options = {"runner": runner, "source": "numbers.txt", "out": out} | options
    return [LUIGI[0], "--module", "own_workflow", "Own", *flags(options)]


def related(out, **options):
    options = {"source": "user_artists.dat", "names": "artists.dat", "out": out} | options
    return [*LUIGI, "RelatedArtists", *flags(options)]
