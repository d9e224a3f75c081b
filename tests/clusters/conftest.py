import subprocess

import pytest

from benchmarks.inputs.ratings import write_ratings
from tests.clusters.support import Terminal, related
from tests.support import REAL_DATA

FILES = ("user_artists.dat", "artists.dat")


@pytest.fixture
def terminal(tmp_path, mrjob_conf):
    terminal = Terminal(tmp_path)
    yield terminal
    terminal.close()


@pytest.fixture(scope="session")
def lastfm_files(tmp_path_factory):
    """Without the data set, made-up files of about its size, so that the docs are still run."""
    folder = REAL_DATA / "lastfm-2k"
    if not folder.exists():
        folder = tmp_path_factory.mktemp("made-up")
        write_ratings(folder / FILES[0], "audioscrobbler", seed=1, scale=0.005)
        (folder / FILES[1]).write_text("1000000\tBjörk\n1007919\tMogwai\n", encoding="utf-8")
    return [folder / name for name in FILES]


@pytest.fixture(scope="session")
def inline_result(lastfm_files, tmp_path_factory):
    out = tmp_path_factory.mktemp("inline")
    source, names = lastfm_files
    subprocess.run(related(out, source=source, names=names), check=True, capture_output=True)
    result = (out / "related_artists.tsv").read_bytes()
    assert result.count(b"\n") > 1000
    return result


@pytest.fixture
def lastfm(terminal, lastfm_files, inline_result):
    """Puts the data set in the terminal's folder, and gives the result of the default runner."""
    for file in lastfm_files:
        (terminal.folder / file.name).write_bytes(file.read_bytes())
    return inline_result
