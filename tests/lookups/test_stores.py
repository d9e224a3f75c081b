import pytest

import alsoliked
from tests.lookups.support import publish


@pytest.mark.cluster
@pytest.mark.parametrize("store", ["s3", "hdfs"])
def test_a_remote_out_gives_the_local_answers(space, request, store):
    folder = request.getfixturevalue(f"{store}_folder")
    publish(space)
    publish(space, out=folder.url)
    for command, *words in (["related", "bjork"], ["recommend", "u3"], ["explain", "1", "5"]):
        here, there = (space.alsoliked(command, out, *words) for out in ("out", folder.url))
        assert (there.status, there.stdout) == (0, here.stdout)
    assert space.json("report", folder.url)["report"] == (folder / "report.html").url
    assert "Björk" in (folder / "report.html").read_bytes().decode()
    assert alsoliked.load(folder.url).table().equals(alsoliked.load("out").table())
