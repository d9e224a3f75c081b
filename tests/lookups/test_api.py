import gc
import os
import signal
import sys
from pathlib import Path

import pandas as pd
import pytest

import alsoliked
from tests.lookups.support import LISTENERS, NAMES, publish

PLAYS = pd.DataFrame(
    [(user, int(item), 1) for user, items in LISTENERS.items() for item in items],
    columns=["user", "artist", "plays"],
)


def test_frames_in_and_out_twice_in_one_process(space, capfd):
    def state():
        return os.getcwd(), sys.stdout, sys.excepthook, signal.getsignal(signal.SIGTERM)

    space.write("tasks.py", "raise SystemExit('the wrong tasks')")
    before, names = state(), pd.Series(NAMES, name="name").rename_axis("id")
    first = alsoliked.run("RelatedArtists", PLAYS, "out", names=names, measure="jaccard")
    assert "5 run, 0 reused" in capfd.readouterr().err
    second = alsoliked.run("RelatedArtists", PLAYS, "out", names=names, measure="jaccard", top=2)
    assert "3 reused" in capfd.readouterr().err
    assert state() == before

    assert first.related("the cure")["name"].to_dict() == {1: "Björk", 2: "Sigur Rós", 3: "Nirvana"}
    assert second.related(1)["score"].tolist() == [0.75, 0.5]
    rows = list(second.table().itertuples(index=False, name=None))
    assert rows == space.parquet("related_artists.parquet")


def test_without_out_the_results_last_as_long_as_their_object(space, capfd):
    mixed = PLAYS.assign(user=PLAYS["user"].astype(object).replace("u1", 1))
    grouped = mixed.groupby(["user", "artist"], sort=False)["plays"].sum()
    results = alsoliked.run("RelatedItems", grouped, quiet=True, measure="jaccard", accept=False)
    folder = Path(results.out)
    assert (capfd.readouterr().err, results.counters["users"]) == ("", 6)
    assert results.recommend(1)["id"].tolist() == ["4"]
    del results
    gc.collect()
    assert not folder.exists()


def test_frames_of_texts_edges_and_points(space):
    words = alsoliked.run("WordCount", pd.Series(["a b\nb", None, "b"])).table()
    assert dict(words.to_numpy()) == {"a": 1, "b": 3}
    edges = pd.DataFrame({"from": [1, 2], "to": [3, 3]})
    assert alsoliked.run("IncomingLinks", edges).table().iloc[:, 0].tolist() == ["3"]
    points = pd.DataFrame([[0, 0], [0, 2], [9, 9]])
    centres = alsoliked.run("KMeans", points, k=2).table("kmeans_centres")
    assert sorted(centres.iloc[:, 1:].to_numpy().tolist()) == [[0, 1], [9, 9]]


def test_failures_are_exceptions_with_the_command_s_message(space):
    with pytest.raises(alsoliked.UsageError, match="Did you mean RelatedItems"):
        alsoliked.run("RelatedItem", PLAYS)
    with pytest.raises(alsoliked.UsageError, match=r"^--top takes a whole number"):
        alsoliked.run("RelatedItems", PLAYS, top=-1)
    with pytest.raises(alsoliked.MissingInputError, match="there is no file"):
        alsoliked.run("RelatedItems", Path("missing.csv"), "out")


def test_results_that_the_command_made(space):
    publish(space)
    results = alsoliked.load(space.out)
    assert results.explain("bjork", 1) == space.json("explain", "out", "bjork", 1)
    assert results.related(7).empty
    assert results.recommend("u3", top=1).loc[1, "name"] == "Sigur Rós"
    assert "Björk" in Path(results.report()).read_text()
    with pytest.raises(alsoliked.UnknownItemError) as miss:
        results.related("cure")
    assert [item.id for item in miss.value.suggestions] == ["1"]
    with pytest.raises(alsoliked.UsageError, match="related_artists"):
        results.table("other")
