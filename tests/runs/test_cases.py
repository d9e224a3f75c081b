"""What happens to runs in the wild, and the right outcome of each."""

import gzip
import os
import signal
import subprocess

import pytest

from mr.tables import parse
from tests.related.made_up import random_rows

OPTIONS = {"measure": "correlation", "min_common": 3}
ALL_STEPS = ["ParseRatings", "ItemCounts", "UserPostings", "PairSimilarities", "TopRelated"]


@pytest.fixture
def source(space):
    return space.write("rows.tsv", random_rows(1, repeats=False))


def run(space, source, **options):
    return space.run("RelatedItems", source=source, **OPTIONS | options)


def attempt(space, source, **options):
    return space.attempt("RelatedItems", source=source, **OPTIONS | options)


def result(space):
    return (space.out / "related_items.tsv").read_bytes()


def test_a_missing_source_is_one_line_and_status_3(space):
    outcome = space.in_subprocess("RelatedItems", source="nowhere.tsv")
    assert outcome.status == 3
    assert outcome.stderr == "error: --source nowhere.tsv: there is no file there.\n"


def test_an_edit_that_keeps_size_and_time_is_noticed(space, source):
    run(space, source)
    before, stat = result(space), source.stat()
    source.write_bytes(source.read_bytes().replace(b"\t1\n", b"\t5\n", 1))
    os.utime(source, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert source.stat().st_size == stat.st_size
    assert run(space, source).ran == ALL_STEPS
    assert result(space) != before


def test_only_what_changes_a_result_recomputes_it(space, source):
    names = space.write("names.tsv", [("1", "One")])
    assert run(space, source, names=names).ran == ALL_STEPS
    source.write_bytes(source.read_bytes())
    assert run(space, source, names=names).ran == []
    assert run(space, source, names=names, runner="local", workers=2, memory="1G").ran == []
    names.write_text("1\tUno\n")
    assert run(space, source, names=names).ran == ["TopRelated"]


@pytest.mark.parametrize("fault", ["garbage", "cut short"])
def test_one_bad_day_of_a_year_fails_the_run_and_is_named(space, fault):
    for day in range(365):
        space.write(f"days/{day}.tsv", [(f"u{day}", item, day * item % 5) for item in range(9)])
    whole = gzip.compress((space.folder / "days/200.tsv").read_bytes())
    space.write("days/200.tsv", whole[:-12] if fault == "cut short" else "<h1>Not found</h1>\n")
    assert "days/200.tsv" in attempt(space, space.folder / "days").error
    assert not (space.out / "related_items.tsv").exists()


def test_the_same_file_twice_is_refused(space, source):
    for name in ("monday", "monday copy"):
        space.write(f"days/{name}.tsv", source.read_bytes())
    message = attempt(space, space.folder / "days").error
    assert "monday.tsv" in message
    assert "monday copy.tsv" in message


def test_a_smaller_result_leaves_nothing_of_a_larger_one(space):
    def rows(items):
        return [(user, item, user) for user in range(4) for item in items]

    run(space, space.write("rows.tsv", rows("abcdef")), tasks=6)
    smaller = space.write("rows.tsv", rows("qr"))
    assert attempt(space, smaller).status == 5
    run(space, smaller, accept=True)
    assert {row[0] for row in space.tsv("related_items.tsv")} == {"q", "r"}


@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 9)])
def test_a_damaged_intermediate_file_is_rebuilt(space, source, damage):
    run(space, source)
    before = result(space)
    damage(next(space.out.glob("_alsoliked/*/steps/PairSimilarities/*/*/*-candidates")))
    assert run(space, source).ran == ["PairSimilarities", "TopRelated"]
    assert result(space) == before


def test_a_source_that_changes_while_it_is_read_is_not_taken_as_read(space, source, monkeypatch):
    map_split = parse.ParseTableJob.map_split

    def reading_during_an_upload(job, split):
        yield from map_split(job, split)
        with source.open("a") as file:
            file.write("late\tarrival\t3\n")

    with monkeypatch.context() as patched:
        patched.setattr(parse.ParseTableJob, "map_split", reading_during_an_upload)
        assert "changed while it was being read" in attempt(space, source).error
    assert run(space, source).ran == ALL_STEPS


def test_a_second_run_on_one_out_says_who_holds_the_lock(space, source):
    command = space.command("RelatedItems", source=source, **OPTIONS)
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        assert b"started" in first.stderr.readline()
        first.send_signal(signal.SIGSTOP)
        try:
            second = attempt(space, source, top=3)
        finally:
            first.send_signal(signal.SIGCONT)
        first.communicate()
    assert (first.returncode, second.status) == (0, 4)
    assert f"process {first.pid}" in second.error


def test_out_may_lie_in_the_source_folder_among_other_files(space, source):
    space.write("data/rows.tsv", source.read_bytes() + b"a malformed line\n")
    space.out = space.folder / "data" / "out"
    own = space.write("data/out/.notes", "mine")
    run(space, space.folder / "data")
    assert run(space, space.folder / "data").ran == []
    assert own.read_text() == "mine"
