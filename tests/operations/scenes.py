"""Inputs, runs that can be killed, and what a reader or a disk shows afterwards."""

import os
import random
import sys
import traceback
from pathlib import Path

from luigi.cmdline import luigi_run

from mr.records import from_json
from mr.store import locate
from tasks.published import one_published
from tests.support import flags

RESULT = "related_items.tsv"
STEPS = ["ParseRatings", "ItemCounts", "UserPostings", "PairSimilarities", "TopRelated"]


def ratings(seed, users=30):
    """Text. Each seed has users of its own, who like either the odd items or the even ones."""
    rng = random.Random(seed)
    return "".join(
        f"u{seed}-{user}\ti{item}\t{1 + 2 * ((user + item) % 2) + rng.randint(0, 2)}\n"
        for user in range(users)
        for item in range(8)
    )


def publish(space, seed, **options):
    """Returns the result of a run on that seed's ratings."""
    space.run("RelatedItems", source=space.write("rows.tsv", ratings(seed)), **options)
    return (space.out / RESULT).read_bytes()


def forked(work):
    """The id of a child that does `work` and ends. It starts with all kernels loaded."""
    sys.stdout.flush()
    sys.stderr.flush()
    if child := os.fork():
        return child
    status = 0
    try:
        work()
    except SystemExit as stop:
        status = stop.code
    except BaseException:
        traceback.print_exc()
        status = 99
    sys.stdout.flush()
    sys.stderr.flush()
    return os._exit(status)


def status_of(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def run_related(**options):
    luigi_run(["--module", "workflow", "RelatedItems", *flags(options)])


def what_readers_see(out):
    """The two flat files, and the published version's two as a pair."""
    names = RESULT, RESULT.replace(".tsv", ".parquet")
    published = one_published(str(out))
    version = tuple(published.result(name).read_bytes() for name in names)
    assert published.version.is_intact(published.places)
    return *((locate(out) / name).read_bytes() for name in names), version


def assert_whole(out, versions):
    """`versions` are the (TSV, Parquet) pairs that a reader may find."""
    tsv, parquet, version = what_readers_see(out)
    assert version in versions
    assert tsv in [pair[0] for pair in versions]
    assert parquet in [pair[1] for pair in versions]


def files_in(folder):
    """Their sizes by name, apart from run records and leases, which have a limit of their own."""
    sizes = {entry.path.below(locate(folder)): entry.size for entry in locate(folder).walk()}
    return {
        name: size
        for name, size in sizes.items()
        if name.endswith(".tmp") or not {"runs", "lock"} & set(name.split("/"))
    }


def census(out):
    """How many step outputs and versions OUT holds, and all files that none of them lists."""
    folder, unlisted = locate(out), set(files_in(out))
    manifests = [name for name in unlisted if name.endswith("/manifest.json")]
    versions = [name for name in unlisted if name.endswith("/version.json")]
    for name in manifests:
        manifest, steps = from_json((folder / name).read_bytes()), name.rsplit("/", 3)[0]
        unlisted -= {name, name.replace("manifest.json", f"{manifest.attempt}/spec.json")}
        unlisted -= {f"{steps}/{piece.path}" for piece in manifest.pieces()}
    for name in versions:
        files = from_json((folder / name).read_bytes()).files()
        unlisted -= {name, *(name.replace("version.json", file) for file in files)}
    return len(manifests), len(versions), unlisted


def everything_in(folder):
    """Changes if anything is written there."""
    return {path: path.stat().st_ctime_ns for path in [Path(folder), *Path(folder).rglob("*")]}
