"""Look-ups, explanations and the report, on a large result and a small one."""

import shutil
import statistics
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import BIN, Bench, Measured, measure
from benchmarks.suites.related import ratings
from tasks.published import one_published
from workflow.lookups.lists import Lists
from workflow.report.limits import Limits


def publish(bench: Bench, source: Path, *options: object) -> Lists:
    """With made-up names, an accent in each. The first run only finds the ids."""
    shutil.rmtree(bench.out, ignore_errors=True)
    command = bench.workflow("RelatedArtists", source, *options)
    measure(command)
    ids = Lists(one_published(str(bench.out))).catalogue.ids.to_pylist()
    names = bench.scratch / "names.tsv"
    names.write_text("".join(f"{item}\tThe Café Orchestra {item}\n" for item in ids))
    measure([*command, "--names", names])
    return Lists(one_published(str(bench.out)))


def timed(bench: Bench, command: str, *words: object) -> Measured:
    return bench.time([BIN / "alsoliked", command, bench.out, *words], fresh=False)


def look_up(bench: Bench, size: str, lists: Lists) -> None:
    """The most popular item is the slowest to explain, as the most users have it."""
    popular = [lists.catalogue[place] for place in np.argsort(-lists.catalogue.users)[:200]]
    item, listed = popular[0], [row["id"] for row in lists.of(popular[0])]
    unlisted = next(other for other in popular[1:] if other.id not in listed)
    name, parquet = f"the cafe orchestra {item.id}", bench.out / "related_artists.parquet"
    peer = {"DuckDB, by id": bench.time(bench.peer("lookup", parquet, item.id), fresh=False)}
    bench.compare(f"`related` by id, {size}", timed(bench, "related", item.id), peer)
    bench.compare(f"`related` by name, {size}", timed(bench, "related", name))
    bench.compare(f"`recommend`, {size}", timed(bench, "recommend", 1))
    for kind, other in (("a listed", listed[0]), ("an unlisted", unlisted.id)):
        bench.compare(f"`explain` {kind} pair, {size}", timed(bench, "explain", item.id, other))
    bench.compare(f"`report`, {size}", timed(bench, "report"))


def opening(bench: Bench, rows: int) -> Measured:
    """From asking a running browser for the file until the first list is drawn."""
    from tests.browser import chromium

    seconds, heap = [], 0
    with chromium() as browser:
        for _ in range(bench.repeats):
            page, started = browser.new_page(), time.perf_counter()
            page.goto((bench.out / "report.html").as_uri())
            page.locator(".explorer tbody tr").nth(rows - 1).wait_for()
            seconds.append(time.perf_counter() - started)
            heap = max(heap, page.evaluate("performance.memory.totalJSHeapSize"))
            page.close()
    return Measured(statistics.median(seconds), heap / 1e6)


def run(bench: Bench) -> None:
    look_up(bench, "17.9 million rows", publish(bench, ratings(bench, "audioscrobbler")))
    look_up(bench, "90,000 rows", publish(bench, ratings(bench, "audioscrobbler", 0.005)))

    limits, options = Limits(), ["--measure", "ochiai", "--min-common", 1]
    lists = publish(bench, ratings(bench, "longtail", 0.01), *options)
    assert np.count_nonzero(lists.catalogue.list_sizes == limits.top) > limits.items
    size = f"{limits.items:,} lists of {limits.top}"
    bench.compare(f"`report` of {size}", timed(bench, "report"))
    if shutil.which("chromium"):
        bench.compare(f"Opening the report of {size}", opening(bench, limits.top))
