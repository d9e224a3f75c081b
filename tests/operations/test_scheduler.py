"""A real luigid, started as the systemd unit starts it, and its pages in Chromium."""

import json
import os
import signal
import urllib.parse
import urllib.request
from contextlib import contextmanager

import luigi
import pytest

from tasks.runners.one_machine import InlineRunner
from tests.clusters.needs import needs
from tests.operations import scenes, servers
from tests.operations.scenes import RESULT, STEPS, publish, ratings

JOB_PAGE = "http://127.0.0.1:1/proxy/application_1/"


class Scheduler:
    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"

    def get(self, path, **data):
        query = urllib.parse.urlencode({"data": json.dumps(data)})
        with urllib.request.urlopen(f"{self.url}/{path}?{query}") as reply:
            return reply.read().decode()

    def tasks(self):
        return json.loads(self.get("api/graph"))["response"]


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    needs(modules=["sqlalchemy"])
    with servers.luigid(tmp_path_factory.mktemp("luigid"), port := servers.free_port()):
        yield Scheduler(port)


@pytest.fixture
def page(page, scheduler):
    """Luigi's style sheet asks for a font from elsewhere. No request may leave for it."""
    page.route(lambda url: not url.startswith(f"{scheduler.url}/"), lambda route: route.abort())
    return page


@contextmanager
def paused_in_a_job(monkeypatch, work):
    """A run that stops in PairSimilarities, having reported as a cluster's runner does."""
    run_job = InlineRunner.run

    def run(runner, job, splits, watcher):
        if "PairSimilarities" in type(job).__name__:
            watcher.link(JOB_PAGE)
            os.kill(os.getpid(), signal.SIGSTOP)
            watcher.advance(0.4)
            os.kill(os.getpid(), signal.SIGSTOP)
        return run_job(runner, job, splits, watcher)

    with monkeypatch.context() as patch:
        patch.setattr(InlineRunner, "run", run)
        child = scenes.forked(work)

    def until_paused():
        assert os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1])

    try:
        until_paused()
        yield lambda: (os.kill(child, signal.SIGCONT), until_paused())
    finally:
        os.kill(child, signal.SIGKILL)
        scenes.status_of(child)


def test_what_the_scheduler_remembers_hides_no_stale_step(space, scheduler, monkeypatch):
    options = {"source": "rows.tsv", "out": space.out, "scheduler_url": scheduler.url}
    result = publish(space, 1, scheduler_url=scheduler.url)
    assert space.run("RelatedItems", **options).ran == []
    space.json("clean", "out", "--steps")
    (space.out / RESULT).unlink()
    assert space.run("RelatedItems", **options).ran == STEPS
    assert (space.out / RESULT).read_bytes() == result

    space.write("rows.tsv", ratings(2))
    with paused_in_a_job(monkeypatch, lambda: scenes.run_related(**options)):
        pass
    assert "RUNNING" in [task["status"] for task in scheduler.tasks().values()]
    assert space.run("RelatedItems", **options).ran == STEPS[3:]


def row_of(page, scheduler, space, *words):
    page.goto(f"{scheduler.url}/static/visualiser/index.html#search__search={space.folder.name}")
    page.reload()
    page.locator("#taskTable_length select").select_option("100")
    rows = page.locator("#taskTable tbody tr").filter(has_text=space.folder.name)
    for word in words:
        rows = rows.filter(has_text=word)
    return rows.first


def test_a_running_step_shows_progress_and_a_link(space, scheduler, page, monkeypatch):
    markup = "<img src=x onerror=alert(1)>"
    options = {"source": "in", "out": space.out, "scheduler_url": scheduler.url}
    space.write("in/1.tsv", ratings(1))
    space.run("RelatedItems", **options)
    space.write(f"block/{markup}.txt", "i1\n")
    space.write("block/empty.txt", "")
    space.run("RelatedItems", **options, block="block/empty.txt")
    with paused_in_a_job(monkeypatch, lambda: scenes.run_related(**options, block="block")) as go:
        row = row_of(page, scheduler, space, "PairSimilarities", "RUNNING")
        assert (
            row.locator("a[title='Track Progress'], a[data-original-title]")
            .evaluate_all("links => links.map(link => link.href)")
            .count(JOB_PAGE)
        )
        row.locator("button.statusMessage").click()
        page.wait_for_timeout(1100)  # a step reports at most once a second
        go()
        page.locator("#statusMessageModal .progress-bar", has_text="40%").wait_for()
        status = page.locator("#statusMessageModal pre")
        assert "Running: block changed" in status.inner_text()
        assert (markup[1:] in status.inner_text(), status.locator("img").count()) == (True, 0)


def test_a_nights_graph_counters_and_error(space, scheduler, page, postgresql):
    space.write("rows.tsv", ratings(1))
    space.write(
        "nightly.cfg",
        f"[Nightly]\nscheduler_url = {scheduler.url}\nout = out\nsource = rows.tsv\n"
        f"[RelatedItems]\nexport = {postgresql.url}\n  {postgresql.url.replace('test_', 'no_')}\n",
    )
    space.run("RelatedItems", source="rows.tsv")
    known = scheduler.tasks()
    outcome = space.attempt("Nightly", out=None, config=space.folder / "nightly.cfg")
    assert (outcome.status, outcome.ran) == (1, ["Export"])
    tasks = {name: task for name, task in scheduler.tasks().items() if name not in known}
    (root,) = (name for name in tasks if name.startswith("Nightly"))

    page.goto(f"{scheduler.url}/static/visualiser/index.html#tab=graph&taskId={root}&hideDone=0")
    names = page.locator("#graphPlaceholder svg text")
    names.filter(has_text="ParseRatings").wait_for()
    assert {*STEPS, "RelatedItems", "Export", "Nightly"} <= set(names.all_text_contents())

    row_of(page, scheduler, space, "ParseRatings").locator("button.statusMessage").click()
    page.locator("#statusMessageModal pre", has_text="source_rows: 240").wait_for()
    row_of(page, scheduler, space, "Export", "FAILED").locator("button.showError").click()
    page.locator("#errorModal pre", has_text="does not exist").wait_for()
    assert "Traceback" not in page.locator("#errorModal pre").first.inner_text()

    shown = [page.content(), str(tasks), str(outcome), scheduler.get("api/worker_list")]
    shown += [scheduler.get("api/fetch_error", task_id=name) for name in tasks]
    shown += [scheduler.get("history/by_name/Export"), scheduler.get("history")]
    shown += [path.read_text("latin-1") for path in space.out.rglob("*") if path.is_file()]
    assert "owner@127.0.0.1" in "".join(shown)
    assert not [part for part in servers.SECRET_PARTS if part in "".join(shown)]


def test_state_and_history_outlast_a_restart_and_an_absence_is_told(space, tmp_path_factory):
    needs(modules=["psutil", "sqlalchemy"])
    import psutil

    state, scheduler = tmp_path_factory.mktemp("luigid"), Scheduler(servers.free_port())
    config = luigi.configuration.get_config()
    config.read_string("[core]\nlocal_scheduler = true\nrpc_retry_wait = 0")
    try:
        with servers.luigid(state, scheduler.port) as server:
            listening = psutil.Process(server.pid).net_connections()
            assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
            publish(space, 1, scheduler_url=scheduler.url)
        outcome = space.attempt("RelatedItems", source="rows.tsv", scheduler_url=scheduler.url)
        assert (outcome.status, f"{scheduler.url} does not answer" in outcome.error) == (1, True)
    finally:
        config.remove_option("core", "local_scheduler")
    with servers.luigid(state, scheduler.port):
        assert {task["name"] for task in scheduler.tasks().values()} == {*STEPS, "RelatedItems"}
        assert "PairSimilarities" in scheduler.get("history")
