"""What a run says: to a terminal, to a log, and to someone who made a mistake."""

import os
import pty
import subprocess
import termios
from contextlib import suppress

import pytest

from tests.related.made_up import random_rows
from tests.support import LUIGI


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": "many"}, "--top takes a whole number"),
        ({"measure": "cosin"}, "Did you mean cosine?"),
        ({"memory": "2"}, "--memory takes a size"),
        ({"source": None}, "needs --source"),
        ({"out": None}, "needs --out"),
    ],
)
def test_a_wrong_option_is_one_message_and_status_2(space, options, message):
    source = space.write("rows.tsv", random_rows(1))
    outcome = space.attempt("RelatedArtists", **{"source": source} | options)
    assert outcome.status == 2
    assert message in outcome.error


def test_a_misspelt_workflow(space):
    outcome = space.in_subprocess("RelatedArtist")
    assert outcome.status == 2
    assert "RelatedArtists" in outcome.error


def test_the_demo_logs_plain_lines_and_loads_nothing_it_can_do_without(space):
    outcome = space.in_subprocess("RelatedArtists", out=None, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imports = [line for line in outcome.stderr.splitlines() if line.startswith("import time:")]
    loaded = {line.rpartition("|")[2].strip() for line in imports}
    assert outcome.status == 0
    assert "numba" in loaded
    assert not loaded & {"pandas", "boto3", "pyspark", "tqdm"}
    assert "made-up sample" in outcome.stderr
    assert len(outcome.stderr.splitlines()) - len(imports) == 11
    assert "5 run, 0 reused" in outcome.stdout
    assert space.tsv("related_artists.tsv", space.folder / "alsoliked-demo")


def test_a_terminal_gets_progress_bars(space):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    command, shown = [*LUIGI, "RelatedArtists"], b""
    with subprocess.Popen(command, cwd=space.folder, stdout=terminal, stderr=terminal) as run:
        os.close(terminal)
        with suppress(OSError):  # how a closed terminal ends
            while block := os.read(screen, 4096):
                shown += block
    os.close(screen)
    assert run.returncode == 0
    assert b"\rPairSimilarities        0% |" in shown
    assert b"started" not in shown
