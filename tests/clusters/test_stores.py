"""Whole runs with their data on each store."""

import pytest

from mr.store import locate
from tests.clusters.support import RELATED_STEPS, documented, own, related

pytestmark = pytest.mark.cluster


def test_the_documented_mix_of_stores(hadoop, my_bucket, terminal, lastfm):
    source = locate("hdfs:///data/user_artists.dat")
    locate(terminal.folder / source.name).copy_to(source)
    assert terminal.run(documented("stores.md")).ran == RELATED_STEPS
    assert (my_bucket / "recommendations/related_artists.tsv").read_bytes() == lastfm


@pytest.mark.parametrize(("runner", "store"), [("inline", "hdfs"), ("local", "s3")])
def test_changing_the_runner_recomputes_nothing(request, emr, terminal, lastfm, runner, store):
    folder = request.getfixturevalue(f"{store}_folder")
    files = {"source": folder / "in put/user_artists.dat", "names": folder / "artists.dat"}
    for file in files.values():
        locate(terminal.folder / file.name).copy_to(file)
    files["source"] = folder / "in put/*.dat"
    assert terminal.run(related(folder / "out", runner=runner, **files)).ran == RELATED_STEPS
    assert (folder / "out/related_artists.tsv").read_bytes() == lastfm
    for other in {"inline", "local", "spark", "hadoop", "emr"} - {runner}:
        outcome = terminal.run(related(folder / "out", runner=other, **files))
        assert "0 run, 5 reused" in outcome.stdout
    assert emr.calls == []


def test_a_missing_bucket_is_one_message(aws, terminal):
    assert "There is no bucket absent" in terminal.attempt(own("inline", "s3://absent/out")).error
