"""The checks, status, rollback and pruning."""

import os
import signal
import time

import pytest

from mr.store import locate
from tasks import publication
from tasks.state import Places, locked
from tests.operations import scenes
from tests.operations.scenes import RESULT, STEPS, everything_in, files_in, publish, ratings


def state(space):
    return space.out / "_alsoliked" / "RelatedItems"


def status(space, *options):
    outcome = space.alsoliked("status", space.out, *options)
    return outcome.status, outcome.stdout.partition("\n")[0].removeprefix("RelatedItems: ")


def test_a_fall_is_held_back_until_it_is_accepted(space):
    def attempt(users, **options):
        source = space.write("rows.tsv", ratings(1, users))
        return space.attempt("RelatedItems", source=source, **options)

    assert [attempt(100).status, attempt(70).status] == [0, 0]
    published = space.tsv(RESULT)
    held = attempt(48, top=2)
    assert (held.status, space.tsv(RESULT)) == (5, published)
    assert "rows read fell by 31%, from 560 to 384" in held.error
    assert "--accept" in held.error
    assert status(space) == (5, "last run: held back")
    space.json("clean", space.out)
    accepted = attempt(48, top=2, accept=True)
    assert (accepted.status, accepted.ran, status(space)) == (0, [], (0, "OK"))
    assert attempt(24, max_fall="60%").status == 0


def test_fewer_lists_need_an_option_that_explains_them(space):
    publish(space, 1)
    scattered = "".join(
        line.replace("\ti", f"\t{at}-", line.split("\t")[1] > "i3")
        for at, line in enumerate(ratings(1).splitlines(keepends=True))
    )
    held = space.attempt("RelatedItems", source=space.write("rows.tsv", scattered), top=9)
    assert "lists fell by 50%" in held.error
    publish(space, 1, allow=space.write("allow.txt", "i0\n"))


def test_status_serves_a_monitor(space, monkeypatch):
    assert status(space)[0] == 3
    publish(space, 1)
    before = everything_in(space.out)
    report = space.json("status", space.out)["RelatedItems"]
    assert report["counters"]["source_rows"] == 240
    assert [(run["outcome"], run["ran"]) for run in report["runs"]] == [("done", STEPS)]
    assert everything_in(space.out) == before

    assert status(space, "--max-age", "26h") == (0, "OK")
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda now=time.time: now() + 27.5 * 3600)
        assert status(space, "--max-age", "26h") == (1, "the result is 27h old")
    assert status(space, "--max-age", "26")[0] == 2

    space.attempt("RelatedItems", source="gone.tsv")
    assert status(space) == (3, "last run: missing input")
    spoiled = space.write("bad.tsv", ratings(1) + "x\n" * 9)
    space.attempt("RelatedItems", source=spoiled, workers=2)
    assert status(space) == (1, "last run: failed")
    assert "bad.tsv: 9 of 249 lines" in space.alsoliked("status", space.out).stdout
    publish(space, 1)
    assert status(space) == (0, "OK")
    (space.out / RESULT).unlink()
    assert status(space) == (1, f"{RESULT} is missing")


def test_a_live_run_is_left_alone_and_a_killed_one_is_noticed(space, monkeypatch):
    publish(space, 1)
    publish(space, 2)
    space.write("rows.tsv", ratings(3))
    with monkeypatch.context() as patch:
        patch.setattr(publication, "refresh_copies", lambda *_: signal.raise_signal(signal.SIGSTOP))
        run = scenes.forked(lambda: scenes.run_related(source="rows.tsv", out="out"))
    try:
        os.waitpid(run, os.WUNTRACED)
        before = everything_in(space.out)
        assert space.json("status", "out")["RelatedItems"]["runs"][0]["outcome"] == "running"
        for words in (["clean", "--steps"], ["clean", "--dry-run"], ["rollback"]):
            assert space.alsoliked(*words, "out").status == 4
        assert space.attempt("RelatedItems", source="rows.tsv").status == 4
        assert (status(space), everything_in(space.out)) == ((0, "OK"), before)
    finally:
        os.kill(run, signal.SIGKILL)
        scenes.status_of(run)
    assert status(space) == (1, "last run: killed")


def test_a_worker_that_dies_is_reported(space, monkeypatch):
    monkeypatch.setattr("tasks.step.Step.work", lambda _: os.kill(os.getpid(), signal.SIGKILL))
    outcome = space.attempt("RelatedItems", source=space.write("r.tsv", ratings(1)), workers=2)
    assert (outcome.status, "exit code -9" in outcome.error) == (1, True)


def test_a_rollback_holds_until_the_inputs_change_or_it_is_lifted(space):
    def published():
        return (space.out / RESULT).read_bytes()

    first = publish(space, 1)
    assert "No earlier version" in space.alsoliked("rollback", "out").error
    assert "nothing to lift" in space.alsoliked("rollback", "out", "--lift").error
    second, third = publish(space, 2), publish(space, 3)
    assert len({first, second, third}) == 3

    space.json("rollback", "out")
    assert published() == publish(space, 3) == second
    oldest = space.json("rollback", "out")["version"]
    assert published() == publish(space, 3, keep=1) == first
    assert "rollback holds" in space.json("plan", "RelatedItems", *SAME)["outcome"]
    assert space.json("status", "out")["RelatedItems"]["rolled_back_since"]

    space.json("rollback", "out", "--lift")
    assert published() == third
    assert oldest in space.alsoliked("rollback", "out", "--to", "../x").error
    space.json("rollback", "out", "--to", oldest)
    assert publish(space, 4) not in (first, second, third)
    assert not space.json("status", "out")["RelatedItems"]["rolled_back_since"]
    space.json("rollback", "out")
    assert published() == first


SAME = ["--source", "rows.tsv", "--out", "out"]


def test_pruning_removes_our_leftovers_and_nothing_else(space):
    publish(space, 1, keep=1)
    steps, versions, fixed = scenes.census(space.out)
    (version,) = state(space).glob("versions/*")
    (attempt,) = state(space).glob("steps/TopRelated/*/attempt-*")
    leftovers = [
        attempt / "0123456789ab-lists",
        attempt.with_name("attempt-0123456789ab") / ".spec.json.0123abcd.tmp",
        state(space) / ".current.json.0123abcd.tmp",
        space.out / f".{RESULT}.0123abcd.tmp",
        space.out / "rejects/RelatedItems/.source.tsv.0123abcd.tmp",
    ]
    folders = [space.out, state(space), version, version.parent, version / "steps", attempt]
    folders += [*attempt.parents[:3], state(space) / "runs", space.out / "rejects/RelatedItems"]
    theirs = [folder / name for folder in folders for name in ("notes.txt", ".my.0123abcd.tmp")]
    theirs.append(space.out / ".user_stats.tsv.0123abcd.tmp")  # another workflow is writing it
    for path in [*leftovers, *theirs]:
        space.write(path, "text")
    (attempt / "link").symlink_to(space.write("precious/0123456789ab-rows", "text").parent)
    theirs.append(attempt / "link/0123456789ab-rows")

    before = everything_in(space.out)
    preview = space.json("clean", "out", "--dry-run")
    assert (preview["files"], everything_in(space.out)) == (len(leftovers), before)
    assert space.json("clean", "out")["paths"] == preview["paths"]
    assert not [path for path in leftovers if path.exists()]

    publish(space, 2, keep=1)
    assert [path.read_text() for path in theirs] == ["text"] * len(theirs)
    users = {str(path.relative_to(space.out)) for path in theirs if "runs/notes" not in str(path)}
    assert scenes.census(space.out) == (steps, versions, fixed | users)


def test_clean_reaches_into_scratch_and_spares_what_is_published(space):
    for seed in range(4):
        result = publish(space, seed, scratch="scratch")
    assert len(os.listdir(state(space) / "versions")) == 3
    space.json("clean", "out", "--keep", 1, "--steps")
    assert (len(os.listdir(state(space) / "versions")), files_in("scratch")) == (1, {})
    assert (status(space), scenes.what_readers_see(space.out)[0]) == ((0, "OK"), result)


def test_no_version_goes_while_the_pointer_is_lost(space):
    publish(space, 1)
    (state(space) / "current.json").write_text("")
    assert space.json("clean", "out", "--keep", 1)["files"] == 0
    assert status(space) == (3, "nothing is published")


def test_records_of_failed_runs_are_limited_too(space, monkeypatch):
    monkeypatch.setattr("tasks.history.KEPT_RECORDS", 3)
    publish(space, 1)
    for _ in range(6):
        space.attempt("RelatedItems", source="gone.tsv")
    assert len(os.listdir(state(space) / "runs")) == 4


@pytest.mark.cluster
@pytest.mark.parametrize("store", ["s3_folder", "hdfs_folder"])
def test_upkeep_on_remote_stores(space, store, request):
    out = request.getfixturevalue(store)
    (out / "mine.txt").write_bytes(b"text")
    results, counts = [], []
    for seed in range(4):
        source = space.write("rows.tsv", ratings(seed))
        if store == "hdfs_folder":
            (out / f".{RESULT}.0123abcd.tmp").write_bytes(b"")
        space.run("RelatedItems", source=source, out=out, keep=2)
        results.append((out / RESULT).read_bytes())
        counts.append(scenes.census(out.url))
    assert counts[1] == counts[2] == counts[3]
    assert not [name for name in files_in(out.url) if name.endswith(".tmp")]
    with locked(Places(locate(out.url), "RelatedItems"), "A test"):
        assert space.alsoliked("rollback", out).status == 4
    space.json("rollback", out)
    assert ((out / RESULT).read_bytes(), (out / "mine.txt").read_bytes()) == (results[2], b"text")
    assert space.json("status", out)["RelatedItems"]["exit_status"] == 0
    assert space.json("export", out, "sqlite:///lists.db")[0]["rows"] > 0
